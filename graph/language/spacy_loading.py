"""Loading a spaCy pipeline so that it starts sooner, takes less memory and parses faster."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING

from graph.language.pipeline import is_default

if TYPE_CHECKING:
    from spacy.language import Language


def load_pipeline(folder: Path) -> Language:
    # spaCy imports PyTorch wherever it finds it: seconds and 200 MB, which only its plug-ins have use for.
    needs_torch = "spacy" in sys.modules or entry_points(group="spacy_factories")
    with nullcontext() if needs_torch else _hidden("torch"):
        import spacy
    from thinc.api import NumpyOps

    # The default's list of the words met in training takes a third of the load, and no component reads it.
    pipeline = spacy.load(folder, exclude=["senter", *["strings"] * is_default(folder)])
    operations = NumpyOps(use_blis=False)  # numpy multiplies one text's small matrices much faster
    for _, component in pipeline.pipeline:
        for layer in model.walk() if (model := getattr(component, "model", None)) else ():
            if type(layer.ops) is NumpyOps:
                layer.ops = operations
    return pipeline


class _Refusal:
    """An import hook for which one package is missing, in one thread."""

    def __init__(self, package: str) -> None:
        self._package, self._thread = package, threading.get_ident()

    def find_spec(self, name: str, *_: object) -> None:
        if name == self._package and threading.get_ident() == self._thread:
            raise ModuleNotFoundError(f"{name} is left out while spaCy loads.", name=name)


@contextmanager
def _hidden(package: str) -> Iterator[None]:
    """A package that is imported already stays visible."""
    refusal = _Refusal(package)
    # New lists, since another thread may be walking the present one.
    sys.meta_path = [refusal, *sys.meta_path]
    try:
        yield
    finally:
        sys.meta_path = [finder for finder in sys.meta_path if finder is not refusal]
