"""Downloading the models ahead of time, and saying which are on this machine."""

from __future__ import annotations

from collections.abc import Callable

from graph.errors import ModelUnavailable
from graph.language import onnx_embedder
from graph.language.fitted.sources import LARGE, RERANKER, SMALL, VOCABULARY, Source, converted_folder
from graph.language.loading import announce, has_weights, local_file
from graph.language.models import DEFAULT_EMBEDDER, Models
from graph.language.pipeline import DEFAULT_PIPELINE, find_pipeline

PROBE = "A short text."


def fetch_models(models: Models, *, everything: bool) -> None:
    """Download and try the embedder, the spaCy pipeline and the reader; with `everything`, all.

    Every model is tried, and then one `ModelUnavailable` names all that failed.
    """
    trials: dict[str, Callable[[], object]] = {
        "embedder": lambda: models.embed([PROBE]),
        "spaCy pipeline": lambda: models.parse([PROBE]),
        "reader": lambda: models.relate([(PROBE, PROBE)]),
    }
    if everything:
        trials["rule judge"] = lambda: models.judge_actions([(PROBE, PROBE)])
        trials["entailment model"] = lambda: models.entail([(PROBE, PROBE)])
        trials["reranker"] = lambda: models.rerank(PROBE, [PROBE])
    failures = []
    for step, (role, trial) in enumerate(trials.items(), start=1):
        announce(f"[{step}/{len(trials)}] Preparing the {role}")
        try:
            trial()
        except ModelUnavailable as error:
            failures.append(str(error))
    if failures:
        raise ModelUnavailable("\n".join(failures))


def model_status(models: Models) -> dict[str, str]:
    """For each role, "ready: NAME" or "missing: NAME". Nothing is loaded or downloaded."""
    found = {
        "embedder": (models.embedder, _has_embedder(models.embedder)),
        "spacy": (models.spacy_model or DEFAULT_PIPELINE, find_pipeline(models.spacy_model) is not None),
        "reader": (SMALL.name, _is_converted(SMALL, VOCABULARY)),
        "rule_judge": (LARGE.name, _is_converted(LARGE, VOCABULARY)),
        "entailment": (models.entailment, _has_model(models.entailment, LARGE, VOCABULARY)),
        "reranker": (models.reranker, _has_model(models.reranker, RERANKER)),
    }
    return {role: f"{'ready' if ready else 'missing'}: {name}" for role, (name, ready) in found.items()}


def _is_converted(*sources: Source) -> bool:
    return all(converted_folder(source).is_dir() for source in sources)


def _has_model(name: str, default: Source, *needs: Source) -> bool:
    return _is_converted(default, *needs) if name == default.name else has_weights(name)


def _has_embedder(name: str) -> bool:
    if name != DEFAULT_EMBEDDER:
        return has_weights(name)
    files = (onnx_embedder.WEIGHTS, onnx_embedder.TOKENIZER)
    return all(local_file(name, file, onnx_embedder.REVISION) for file in files)
