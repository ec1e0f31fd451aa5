"""What training and inference agree on: each head's outputs, and how a text is encoded."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from graph.analysis import Span
from graph.language.fitted.sources import VOCABULARY, damaged, ensure_converted
from graph.language.loading import WINDOW

if TYPE_CHECKING:
    from sentencepiece import SentencePieceProcessor

OUTSIDE, BEGINS, CONTINUES = range(3)
LABELS = (
    "fact", "preference", "constraint", "goal", "commitment", "identity", "correction", "procedure",
    "hedged", "imagined", "relayed", "forget", "private",
)  # fmt: skip
LASTING = LABELS[: LABELS.index("hedged")]
LEADS = ("", "I", "I'm", "My", "?", "yes", "no", "{}", "{} is", "{}'s")
"""What a statement needs before it. `{}` stands for earlier words, which a pointer finds."""
LEAD_POINTER, PRONOUN_POINTER = 0, 2
"""Each is followed by the pointer to its last token."""
RELATIONS = ("compatible", "same", "refines", "replaces", "partly", "conflicts")

SCALE = 2.0
"""Of an adapter's product."""
REACH = 64
"""Relative positions in each direction. The base has 256, which for short texts is most of its work."""
POINTER_WIDTH = 64
NEW_HEAD_GAIN = 2.0
"""The answerer's new heads start from nothing, and this lets them learn faster than its adapters."""

START, SEPARATOR, UNKNOWN = 1, 2, 3
PIECES = 128_000
CONTEXT_TOKENS = 40
"""How much of each earlier turn the tagger sees."""
PAIR_TOKENS = 96
"""How much of each statement the judge sees."""


class Token(NamedTuple):
    id: int
    text: int
    """Which text it is from, or -1 for a separator."""
    span: Span


@cache
def tokenizer() -> SentencePieceProcessor:
    from sentencepiece import SentencePieceProcessor

    path = ensure_converted(VOCABULARY) / "pieces.model"
    loaded = SentencePieceProcessor(model_proto=path.read_bytes())
    if len(loaded) != PIECES:  # a file that ends between two pieces still parses
        raise damaged(path, "it is cut short")
    return loaded


def is_everyday_word(word: str) -> bool:
    """Whether the base model has met it often in lower case. Before the tagger has loaded, any word is."""
    return not tokenizer.cache_info().currsize or tokenizer().piece_to_id(f"▁{word.lower()}") != UNKNOWN


def tokens_of(text: str, number: int) -> list[Token]:
    """The tokenizer drops line breaks, which end statements, so a pilcrow stands for each."""
    tokens: list[Token] = []
    offset = 0
    for line in text.split("\n"):
        if tokens and tokens[-1].span.start < tokens[-1].span.end:
            tokens.append(Token(tokenizer().piece_to_id("¶"), number, Span(offset - 1, offset - 1)))
        encoded = tokenizer().encode(line, return_type="offset_mapping")
        for id, (start, end) in zip(encoded["ids"], encoded["offsets"], strict=True):
            end = max(end, start + 1)  # a character such as "…" gives several tokens
            start = end - len(line[start:end].lstrip())
            tokens.append(Token(id, number, Span(offset + start, offset + end)))
        offset += len(line) + 1
    return tokens


def turn_tokens(texts: Sequence[str]) -> list[Token]:
    """The tagger's input: the ends of the earlier texts, then the last one whole."""
    *earlier, last = (tokens_of(text, number) for number, text in enumerate(texts))
    return _joined([*(tokens[-CONTEXT_TOKENS:] for tokens in earlier), last])


def pair_ids(older: str, newer: str) -> list[int]:
    return [token.id for token in _joined([tokens_of(text, 0)[:PAIR_TOKENS] for text in (older, newer)])]


def entailment_ids(premise: str, hypothesis: str) -> list[int]:
    """As the base was trained to read them. The longer one gives way first."""
    first, second = tokenizer().encode(premise), tokenizer().encode(hypothesis)
    room = WINDOW - 3
    first = first[: max(room // 2, room - len(second))]
    return [START, *first, SEPARATOR, *second[: room - len(first)], SEPARATOR]


def _joined(parts: Sequence[list[Token]]) -> list[Token]:
    tokens = [Token(START, -1, Span(0, 0))]
    for part in parts:
        tokens += [*part, Token(SEPARATOR, -1, Span(0, 0))]
    return tokens
