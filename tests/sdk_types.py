"""Samples of whatever an SDK declares, made by walking its types."""

import collections.abc
import enum
import types
from functools import cache
from typing import Annotated, Literal, NotRequired, Required, Union, get_args, get_origin

from pydantic import BaseModel
from typing_extensions import TypeAliasType, get_type_hints, is_typeddict

DEEPEST = 6
VARIANTS = 9
"""As many as the longest union of a call's actions has."""
_PLAIN = {int: 0, float: 0.5, bool: False, bytes: b"bytes"}


def members(annotation):
    """The types of a union, however it is wrapped."""
    origin = get_origin(annotation)
    if isinstance(annotation, TypeAliasType):
        return members(annotation.__value__)
    if origin in (Annotated, Required, NotRequired):
        return members(get_args(annotation)[0])
    if origin in (Union, types.UnionType):
        return [member for each in get_args(annotation) for member in members(each)]
    return [] if annotation is type(None) else [annotation]


def samples(kind):
    """With only its required fields, and then with all, taking each choice of its inner unions in turn."""
    return [_sample(kind, "", 0, 0, False), *(_sample(kind, "", n, 0, True) for n in range(VARIANTS))]


def exported(modules, *endings):
    """The public types whose names end in one of these ways, with their `Param` twins."""
    names = ((module, name) for module in modules for name in dir(module) if name[0].isupper())
    return [getattr(module, name) for module, name in names if name.removesuffix("Param").endswith(endings)]


def type_of(kind):
    """The value of its `type` field, if it has one."""
    hint = _fields(kind).get("type") if is_model(kind) or is_typeddict(kind) else None
    return hint and _sample(hint[0], "type", 0, 0, False)


def parts_of(kind):
    """The types that a message's list of content may hold."""
    lists = [each for each in members(_fields(kind)["content"][0]) if get_origin(each)]
    return [part for each in lists for part in members(get_args(each)[0]) if type_of(part)]


def is_model(kind):
    return isinstance(kind, type) and issubclass(kind, BaseModel)


@cache
def _fields(kind):
    if is_model(kind):
        return {name: (each.annotation, each.is_required()) for name, each in kind.model_fields.items()}
    hints = get_type_hints(kind, include_extras=True)
    return {
        name: (hint, get_origin(hint) is Required or (kind.__total__ and get_origin(hint) is not NotRequired))
        for name, hint in hints.items()
    }


def _sample(annotation, name, n, depth, full):
    choices = members(annotation) or [str]
    kind = choices[n % len(choices)]
    origin = get_origin(kind)
    if origin is Literal:
        return get_args(kind)[n % len(get_args(kind))]
    if isinstance(kind, enum.EnumType):
        return list(kind)[n % len(kind)]
    if is_model(kind) or is_typeddict(kind):
        return {
            field: _sample(hint, field, n, depth + 1, full)
            for field, (hint, required) in _fields(kind).items()
            if required or field in ("type", "block_type", "text") or (full and depth < 2)
        }
    if dict in (origin, kind) or origin is collections.abc.Mapping:
        return {}
    if origin is not None:
        return [_sample(get_args(kind)[0], name, n, depth + 1, full)] if depth < DEEPEST else []
    return _PLAIN.get(kind, "{}" if name in ("arguments", "args") else f"some-{name}")
