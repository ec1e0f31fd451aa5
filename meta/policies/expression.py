"""A policy's expression, compiled: its alternatives, each with what an action must show to meet it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from graph.errors import InvalidInput
from graph.namespace import FORGETTERS
from meta.policies import syntax
from meta.policies.functions import FUNCTIONS
from meta.policies.signs import names_needed, signs_needed
from meta.policies.variables import VARIABLES

if TYPE_CHECKING:
    from cel import Program

_STANDARD = frozenset(
    """size contains startsWith endsWith matches string double int bool bytes type dyn duration timestamp
    getFullYear getMonth getDate getDayOfMonth getDayOfWeek getDayOfYear getHours getMinutes getSeconds
    getMilliseconds list map null_type""".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class Branch:
    """One of the tests that `||` joins. If it is true the rule is broken, whatever the others give."""

    program: Program
    words: frozenset[str]
    """Every name that it uses."""
    fields: frozenset[str]
    """Those, and the words in its texts, by which it may also name a field: `get(c, "result.status")`."""
    signs: frozenset[str]
    """It is false for an action that shows none of these."""
    names: frozenset[str]
    """If there are any, it is false for a call that involves none of them."""

    @property
    def needs_judge(self) -> bool:
        return "judged" in self.words


@lru_cache(4_096)
def compiled(breach: str) -> tuple[Branch, ...]:
    """Raises `InvalidInput` for an expression that doesn't parse, is too large, or uses an unknown name."""
    import cel

    try:
        nodes = syntax.parsed(breach)
        cel.compile(breach)  # so that an error points into the text as it was written
        return tuple(
            _branch(each, cel.compile(syntax.rewritten(each))) for each in syntax.alternatives(nodes)
        )
    except (InvalidInput, ValueError) as error:
        cause = str(error).rpartition("ERROR: <input>:")[2].partition(" expecting {")[0].partition("\n")[0]
        raise InvalidInput(f"policy.breach: can't be read as CEL: {cause[:300]}") from None


def _branch(nodes: list[syntax.Node], program: Program) -> Branch:
    tokens = list(syntax.tokens_in(nodes))
    bound = {
        name
        for opener, name, comma in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if opener + comma == "(,"
    }
    used = (name for name in (*program.variables(), *program.functions()) if name[0].isalpha())
    internal = (name for name, after in pairwise(tokens) if name[0] == "_" and after == "(")
    if unknown := sorted({*used, *internal} - bound - _STANDARD - VARIABLES.keys() - FUNCTIONS.keys()):
        raise InvalidInput(f"it uses the unknown name {unknown[0]}")
    words, fields = filter(str.isidentifier, tokens), re.findall(r"\w+", " ".join(tokens))
    return Branch(program, frozenset(words), frozenset(fields), signs_needed(nodes), names_needed(nodes))


FORGETTERS.append(compiled.cache_clear)
