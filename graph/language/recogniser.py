"""spaCy's entity recogniser, with its own weights and rules, decoded in numpy.

spaCy's loop takes and drops the interpreter's lock for each move that it weighs: thousands of times a text.
That is a third of a parse's time, and beside a busy thread nearly all of it. Here every word is weighed in
one product as if no name were open, and only the inside of a name is walked word by word.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from graph.analysis import Vectors

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Span

log = logging.getLogger("memory")

COMPONENT = "ner"
SAMPLE = "Maria da Silva paid the Bank of New York $4.5 million on 3 March 2021. Ask Google."


class Recogniser:
    """Its moves: Begin a name, go on In it, take its Last word, take a Unit of one word, or stay Out."""

    def __init__(self, component: Any) -> None:
        self._encoder, self._lower, self._upper = map(component.model.get_ref, ("tok2vec", "lower", "upper"))
        self._moves = [component.moves.get_class_name(n) for n in range(component.moves.n_moves)]
        self._numbers = {move: n for n, move in enumerate(self._moves)}
        self._begins = np.array([move.startswith("B-") for move in self._moves])
        self._units = np.array([move.startswith("U-") and move != "U-" for move in self._moves])

    @classmethod
    def of(cls, pipeline: Language) -> Recogniser | None:
        """None unless it finds spaCy's names in a sample: spaCy's internals may change, or be on a GPU."""
        expected, doc = pipeline(SAMPLE), pipeline(SAMPLE, disable=[COMPONENT])
        try:
            recogniser = cls(pipeline.get_pipe(COMPONENT))
            recogniser.mark([doc])
        except Exception:
            log.debug("spaCy decodes its own entities.", exc_info=True)
            return None
        return recogniser if doc.to_json() == expected.to_json() else None

    def mark(self, docs: Sequence[Doc]) -> None:
        """Set the entities of parsed texts."""
        if not (docs := [doc for doc in docs if len(doc)]):
            return
        features = self._lower.predict(self._encoder.predict(docs))
        # Each word has three: as the next word, and as the first and the last word of the open name.
        absent, words = features[0], features[1:]
        outside = self._scores(words[:, 0] + absent[1] + absent[2])
        start = 0
        for doc in docs:
            own = slice(start, start := start + len(doc))
            doc.set_ents(list(self._names(doc, words[own], outside[own])))

    def _names(self, doc: Doc, words: Vectors, outside: Vectors) -> Iterator[Span]:
        from spacy.tokens import Span

        is_space, starts_sentence = (doc.to_array(["IS_SPACE", "SENT_START"]) == 1).T
        is_last = np.append(starts_sentence[1:], True)
        allowed = ~is_space[:, None] & (self._units | (self._begins & ~is_last[:, None]))
        allowed[:, self._numbers["O"]] = True
        best = np.where(allowed, outside, -np.inf).argmax(axis=1)
        last = -1
        for first in np.flatnonzero(best != self._numbers["O"]).tolist():
            if first <= last:
                continue
            move, _, label = self._moves[best[first]].partition("-")
            last = first + (move == "B")
            while move == "B" and not is_last[last]:
                [scores] = self._scores((words[last, 0] + words[first, 1] + words[last - 1, 2])[None])
                if scores[self._numbers[f"L-{label}"]] > scores[self._numbers[f"I-{label}"]]:
                    break
                last += 1
            yield Span(doc, first, last + 1, label)

    def _scores(self, summed: Vectors) -> Vectors:
        pieces = np.moveaxis(summed + self._lower.get_param("b"), -1, 0)
        scores: Vectors = self._upper.predict(np.maximum.reduce(np.ascontiguousarray(pieces)))
        return scores
