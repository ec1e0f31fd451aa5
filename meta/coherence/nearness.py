"""How near an action is to each rule in meaning. The action is embedded only when a rule needs that."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from graph.analysis import Vectors
from graph.errors import Error
from graph.language.models import Models
from meta.actions import Action
from meta.actions.pieces import pieces_of
from meta.coherence.rule_index import RuleIndex


class Nearness:
    def __init__(self, action: Action, models: Models, failure: str = "") -> None:
        self._action, self._models = action, models
        self.failure = failure
        """Why there are no vectors. Every rule then counts as near."""
        self._cosines: dict[RuleIndex, Vectors] = {}

    @cached_property
    def pieces(self) -> list[str]:
        """A long action is judged by its piece that is nearest to the rule."""
        return pieces_of(self._action)

    @cached_property
    def vectors(self) -> Vectors | None:
        try:
            if not self.failure and len(self.pieces) == 1:
                return self._models.embed_query(self.pieces[0])[None]
            return None if self.failure else self._models.embed(self.pieces)
        except Error as error:
            self.failure = str(error)
            return None

    def to(self, index: RuleIndex) -> Vectors:
        """Each rule's greatest cosine with a piece."""
        if index not in self._cosines:
            is_blind = self.vectors is None or not index.entries
            found = np.ones(len(index.entries)) if is_blind else (index.vectors @ self.vectors.T).max(axis=1)  # type: ignore[union-attr]
            self._cosines[index] = found.astype(np.float32)
        return self._cosines[index]

    def piece_for(self, index: RuleIndex, row: int) -> str:
        if self.vectors is None:
            return self.pieces[0]
        return self.pieces[int((self.vectors @ index.vectors[row]).argmax())]
