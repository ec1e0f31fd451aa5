"""The converted networks answer as the PyTorch ones that they are made from."""

import os
import shutil

import numpy as np
import pytest
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from graph.errors import ModelUnavailable
from graph.language.fitted import layout, sources
from graph.language.fitted.runtime import FittedModel
from graph.language.loading import WINDOW
from memory.health import examine

# Longer than the distances that DeBERTa tells apart exactly.
TURNS = [
    "Where does your sister live these days? I heard that she left Lisbon when the office there closed.",
    "She moved to Berlin in May, and loves it. Never book me a flight before nine, and I prefer the aisle.",
]


@pytest.mark.parametrize("task", [*sources.SMALL.tasks, *sources.LARGE.tasks])
def test_a_converted_task_answers_as_it_was_trained(task, monkeypatch):
    import torch

    from training.network import NETWORKS

    for draw in ("normal_", "uniform_"):  # every random weight is replaced, and drawing them takes seconds
        monkeypatch.setattr(torch.Tensor, draw, lambda tensor, *_, **__: tensor)
    network, ids = NETWORKS[task]().eval(), layout.pair_ids(*TURNS)
    network.load(sources.adapter_path(task))
    with torch.no_grad():
        exact = [head[0].softmax(-1).numpy() for head in network(network.embeddings[None, ids])]
    for converted, expected in zip(FittedModel(task).run(ids), exact, strict=True):
        assert converted.shape == expected.shape
        assert abs(np.exp(converted) - expected).max(-1).mean() < (
            0.1 if task in sources.SMALL.tasks else 0.03
        )


def test_every_token_has_its_characters_and_a_marker_is_only_text():
    text = "  Wait… Zoë said\n[SEP] ﬁne"
    tokens = layout.tokens_of(text, 0)
    assert [text[slice(*token.span)] for token in tokens[:4]] == ["Wait", "…", "…", "…"]
    assert text[slice(*tokens[-1].span)] == "ﬁne"
    assert layout.SEPARATOR not in [token.id for token in tokens]


@pytest.mark.parametrize(("first", "second", "kept"), [(900, 5, 504), (5, 900, 5), (900, 900, 254)])
def test_the_longer_text_of_a_pair_is_cut_to_the_window(first, second, kept):
    ids = layout.entailment_ids("a " * first, "b " * second)
    assert (len(ids), ids.index(layout.SEPARATOR) - 1) == (WINDOW, kept)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """A cache of the test's own, with links to the small base's files."""
    folders = [sources.ensure_converted(each) for each in (sources.SMALL, sources.VOCABULARY)]
    FittedModel("judge")  # the shared encoder must not be loaded from the links
    for folder in folders:
        shutil.copytree(folder, tmp_path / folder.name, copy_function=os.symlink)
    monkeypatch.setenv("MEMORY_MODEL_CACHE", str(tmp_path))
    return tmp_path


def cut(link, size):
    with link.open("rb") as file:
        start = file.read(size)
    link.unlink()
    link.write_bytes(start)


@pytest.mark.parametrize("table", ["embeddings.f16", "judge.positions.f16"])
def test_a_table_that_was_cut_short_or_deleted_is_refused(cache, table):
    [path] = cache.glob(f"*/{table}")
    cut(path, 1 << 20)
    judge, ids = FittedModel("judge"), layout.pair_ids(*TURNS)
    with pytest.raises(ModelUnavailable, match=f"{table}: it is cut short"):
        judge.run(ids)
    path.unlink()
    with pytest.raises(ModelUnavailable, match=f"{table}: No such file.*doctor --fetch"):
        judge.run(ids)


def test_a_vocabulary_that_ends_between_two_pieces_is_refused(cache):
    [path] = cache.glob("*/pieces.model")
    pieces = ModelProto.FromString(path.read_bytes()).pieces
    cut(path, ModelProto(pieces=pieces[:1000]).ByteSize())
    with pytest.raises(ModelUnavailable, match="cut short"):
        layout.tokenizer.__wrapped__()


def test_a_conversion_clears_what_a_killed_one_left(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMORY_MODEL_CACHE", str(tmp_path))
    own, other = (
        tmp_path / f"convert-{sources.converted_folder(each).name}-x1" / "fitted"
        for each in (sources.VOCABULARY, sources.SMALL)
    )
    own.mkdir(parents=True)
    other.mkdir(parents=True)
    assert (sources.ensure_converted(sources.VOCABULARY) / "pieces.model").is_file()
    assert list(tmp_path.glob("convert-*")) == [other.parent]


def test_doctor_reports_a_cache_that_it_cannot_read(mem, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMORY_MODEL_CACHE", str(tmp_path / ("x" * 300)))  # root may read any folder
    levels = {finding.part: finding.level for finding in examine(mem)}
    assert (levels["journal"], levels["models"]) == ("ok", "error")


def test_doctor_names_other_versions_folders_and_leaves_them(mem, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMORY_MODEL_CACHE", str(tmp_path))
    old, current = tmp_path / "fitted-0123", sources.converted_folder(sources.SMALL)
    old.mkdir()
    current.mkdir()
    [detail] = [finding.detail for finding in examine(mem) if finding.part == "old models"]
    assert (str(old) in detail, str(current) in detail, old.is_dir()) == (True, False, True)
