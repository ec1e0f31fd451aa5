"""What training and inference agree on: the base model, each head's outputs, and how a text is encoded."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from graph.analysis import Span
from graph.language.loading import hub_file

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Task: TypeAlias = Literal["tagger", "judge", "rule_tagger", "rule_judge", "answerer"]


class Base(NamedTuple):
    """A published model, and the tasks that have an adapter on it. Both bases have one vocabulary."""

    name: str
    revision: str
    tasks: tuple[Task, ...]

    def file(self, name: str) -> Path:
        return hub_file(self.name, name, self.revision)


SMALL = Base(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    ("tagger", "judge", "rule_tagger"),
)
LARGE = Base(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    ("rule_judge", "answerer"),
)
BASES = {task: base for base in (SMALL, LARGE) for task in base.tasks}

OUTSIDE, BEGINS, CONTINUES = range(3)
LABELS = (
    "fact", "preference", "constraint", "goal", "commitment", "identity", "correction", "procedure",
    "hedged", "imagined", "relayed", "forget", "private",
)  # fmt: skip
LEADS = ("", "I", "I'm", "My", "?", "yes", "no", "{}", "{} is", "{}'s")
"""What a statement needs before it. `{}` stands for earlier words, which a pointer finds."""
LEAD_POINTER, PRONOUN_POINTER = 0, 2
"""Each is followed by the pointer to its last token."""
RELATIONS = ("compatible", "same", "refines", "replaces", "partly", "conflicts")

START, SEPARATOR = 1, 2
CONTEXT_TOKENS = 40
"""How much of each earlier turn the tagger sees."""
PAIR_TOKENS = 96
"""How much of each statement the judge sees."""


class Token(NamedTuple):
    id: int
    text: int
    """Which text it is from, or -1 for a separator."""
    span: Span


def adapter_path(task: Task) -> Path:
    return Path(__file__).with_name(f"{task}.safetensors")


@cache
def tokenizer() -> Tokenizer:
    from tokenizers import Tokenizer

    loaded = Tokenizer.from_file(str(SMALL.file("tokenizer.json")))
    loaded.no_padding()
    loaded.no_truncation()
    loaded.encode_special_tokens = True  # "[SEP]" in a text is only text
    return loaded


def is_everyday_word(word: str) -> bool:
    """Whether the base model has met it often in lower case. Before the tagger has loaded, any word is."""
    return not tokenizer.cache_info().currsize or tokenizer().token_to_id(f"▁{word.lower()}") is not None


def tokens_of(text: str, number: int) -> list[Token]:
    """The tokenizer drops line breaks, which end statements, so a pilcrow stands for each."""
    tokens: list[Token] = []
    offset = 0
    for line in text.split("\n"):
        if tokens and tokens[-1].span.start < tokens[-1].span.end:
            tokens.append(Token(tokenizer().token_to_id("¶"), number, Span(offset - 1, offset - 1)))
        encoded = tokenizer().encode(line, add_special_tokens=False)
        for id, (start, end) in zip(encoded.ids, encoded.offsets, strict=True):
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


def _joined(parts: Sequence[list[Token]]) -> list[Token]:
    tokens = [Token(START, -1, Span(0, 0))]
    for part in parts:
        tokens += [*part, Token(SEPARATOR, -1, Span(0, 0))]
    return tokens
