"""Whose run this is: the user and the session, wherever LangGraph lets a program name them."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any

from pydantic import BaseModel

from graph.errors import InvalidInput

DEFAULT_SESSION = "default"


@dataclass(frozen=True)
class Run:
    """A graph's state, and the `configurable` and runtime context of the run that is under way, if any."""

    state: Any
    configurable: Mapping[str, Any]
    context: Any = None

    @classmethod
    def of(cls, state: object) -> Run:
        if not (isinstance(state, Mapping | BaseModel) or is_dataclass(state)):
            raise InvalidInput(
                f"state: must be a dict, a Pydantic model or a dataclass, not {type(state).__name__}"
            )
        # Either package may be missing, and one that was never imported has no run under way.
        configs, graphs = (
            sys.modules.get("langchain_core.runnables.config"),
            sys.modules.get("langgraph.runtime"),
        )
        configurable = configs.ensure_config()["configurable"] if configs else {}
        runtime = graphs.get_runtime() if graphs and configurable else None
        return cls(state, configurable, runtime and runtime.context)

    def get(self, key: str) -> Any:
        """A field of the state, or None."""
        return _field(self.state, key)

    @property
    def user(self) -> str | None:
        """The user that the program names, or else the one that LangGraph's server has authenticated."""
        named = self._given("user_id")
        if len(set(named)) > 1:
            warnings.warn(
                "The state, the context and the config name different users. The first of them is used.",
                stacklevel=2,
            )
        signed_in = _field(self.configurable.get("langgraph_auth_user"), "identity")
        users = (*named, signed_in, *self._defaults("user_id"))
        return next((str(each) for each in users if each is not None), None)

    @property
    def session(self) -> str:
        named = (*self._given("session_id"), *self._given("thread_id", in_state=False))
        return next(filter(None, (*named, *self._defaults("session_id"))), DEFAULT_SESSION)

    def _given(self, key: str, *, in_state: bool = True) -> list[str]:
        """A schema's default is the same for everyone, so it is not given: it counts last."""
        holders = (self.state if in_state else None, self.context, self.configurable)
        pairs = ((_field(each, key), _default(each, key)) for each in holders)
        return [str(value) for value, default in pairs if value not in (None, default)]

    def _defaults(self, key: str) -> list[str]:
        values = (self.get(key), _field(self.context, key))
        return [str(value) for value in values if value is not None]


def _field(holder: object, key: str) -> Any:
    return holder.get(key) if isinstance(holder, Mapping) else getattr(holder, key, None)


def _default(holder: object, key: str) -> object:
    fields = getattr(type(holder), "model_fields", None) or getattr(holder, "__dataclass_fields__", {})
    return fields[key].default if key in fields else None
