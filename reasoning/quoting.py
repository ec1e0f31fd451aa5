"""Quoting a memory in an answer."""

from __future__ import annotations

from collections.abc import Collection

from graph.endings import enders
from graph.language.passages import split_sentences
from graph.records import Authority, Hit
from graph.search.terms import key_terms
from reasoning.clues import roots
from reasoning.marks import with_marks_disarmed

FROM_A_TOOL = "from a tool"
PREFACE = "Quoted from memory, with no language model:"
WHOLE_CHARACTERS = 240
"""A text up to this long is quoted whole."""
SENTENCES = 2
SENTENCE_CHARACTERS = 400


def quote(hit: Hit, about: str, names: Collection[str] = ()) -> str:
    """The memory on one line. Of a long one, the sentences that hold these names or the words of `about`."""
    text = excerpt(hit.text, about, names)
    speaker = f"{hit.speaker}: " if hit.speaker else ""
    notes = {
        "disputed": hit.conflicts,
        "partly ended": enders(hit),
        "outdated": hit.outdated,
        FROM_A_TOOL: hit.authority is Authority.TOOL and hit.speaker != "tool",
    }
    return " ".join(
        [*with_marks_disarmed(speaker + text).split(), *(f"({note})" for note in notes if notes[note])]
    )


def excerpt(text: str, about: str, names: Collection[str] = ()) -> str:
    if len(text) <= WHOLE_CHARACTERS:
        return text
    sentences = [text[start:end] for start, end in split_sentences(text)]
    wanted = roots(key_terms(about))

    def worth(position: int) -> tuple[bool, int, int]:
        sentence = sentences[position]
        is_heading = position == 0 and sentence[-1] not in ".!?"
        return (
            not is_heading,
            sum(name in sentence for name in names),
            len(wanted & roots(key_terms(sentence))),
        )

    chosen = sorted(sorted(range(len(sentences)), key=worth, reverse=True)[:SENTENCES])
    parts = []
    for previous, position in zip([None, *chosen], chosen, strict=False):
        if previous is not None and position > previous + 1:
            parts.append("…")
        sentence = sentences[position]
        parts.append(
            sentence if len(sentence) <= SENTENCE_CHARACTERS else sentence[:SENTENCE_CHARACTERS] + "…"
        )
    return " ".join(parts)
