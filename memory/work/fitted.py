"""Linear models over hashed words, for what is a matter of wording in a working session.

They read commands, their output and an agent's sentences. `training/work.py` fits them.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from meta.actions.shell import Command

WEIGHTS = Path(__file__).with_name("fitted.npz")
BUCKETS = 1 << 15
LONGEST = 300
"""Characters of a text that are read."""

Purpose = Literal["test", "build", "lint", "look", "change", "run"]
Label = Literal["done", "left", "decision", "cause", "symptom", "other"]
PURPOSES: tuple[Purpose, ...] = get_args(Purpose)
LABELS: tuple[Label, ...] = get_args(Label)

_TOKEN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|\d+|[^\w\s]")
_CODE = re.compile(r"`[^`]*`")


def purpose_of(command: Command) -> Purpose:
    return PURPOSES[int(scores("purpose", command_features(command)).argmax())]


def error_odds(lines: Sequence[str]) -> list[float]:
    """For each line of an output: the log-odds that it names an error, against there being none."""
    return [float(scores("error", each)[0]) for each in output_features(lines)]


def is_refusal(output: str) -> bool:
    """Whether a failed call never ran, because the user, a hook or the agent's program turned it down."""
    return bool(scores("refusal", text_features(output))[0] > 0)


def label_of(sentence: str, lead: str) -> tuple[Label, float]:
    """The likeliest, and its probability."""
    odds = np.exp(scores("remark", remark_features(sentence, lead)))
    return LABELS[int(odds.argmax())], float(odds.max() / odds.sum())


def command_features(command: Command) -> list[str]:
    operands = [word for word in command.operands[:3] if len(word) < 60]
    return [
        *[f"program {command.program}", f"both {command.program} {command.subcommand}"] * 2,
        *(f"in program {token}" for token in _tokens(command.program)),
        *(f"operand {n} {token}" for n, word in enumerate(operands) for token in _tokens(word)[:6]),
        *(f"flag {flag}" for flag in command.flags),
        *(f"flag of {command.program} {flag}" for flag in command.flags),
        *(f"does {stem}" for stem in command.doing),
        *[f"only reads {command.only_reads}"] * 2,
    ]


def output_features(lines: Sequence[str]) -> list[list[str]]:
    return [
        [*text_features(line), f"last {n == len(lines) - 1}", *(f"after {t}" for t in _tokens(before)[:2])]
        for n, (before, line) in enumerate(pairwise(["", *lines]))
    ]


def remark_features(sentence: str, lead: str) -> list[str]:
    """`lead` is the heading or the lead-in that a bullet stands under."""
    return [*text_features(_CODE.sub("`", sentence)), *[f"under {token}" for token in _tokens(lead)[:8]] * 2]


def text_features(text: str) -> list[str]:
    tokens = _tokens(text)
    stems = (f"stem {token[:4]}" for token in tokens if len(token) > 3)
    pairs = (f"{first} {second}" for first, second in pairwise(["^", *tokens, "$"]))
    return list(dict.fromkeys([*tokens, *stems, *pairs]))


def hashed(features: Iterable[str]) -> tuple[list[int], float]:
    """The buckets, and the value of each. Every text also has the empty feature, for the bias."""
    buckets = [zlib.crc32(each.encode(errors="replace")) % BUCKETS for each in ("", *features)]
    return buckets, len(buckets) ** -0.5


def scores(model: str, features: Iterable[str]) -> NDArray[np.float32]:
    buckets, value = hashed(features)
    return np.asarray(_weights()[model][buckets].sum(axis=0) * value)


def _tokens(text: str) -> list[str]:
    found = _TOKEN.findall(text[:LONGEST])
    return [("1" if token.strip("0") else "0") if token.isdigit() else token.lower() for token in found]


@cache
def _weights() -> dict[str, NDArray[np.float32]]:
    with np.load(WEIGHTS) as stored:
        return {name: values.astype(np.float32) for name, values in stored.items()}
