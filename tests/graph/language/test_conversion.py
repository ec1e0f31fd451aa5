"""The converted networks answer as the PyTorch ones that they are made from."""

import numpy as np
import pytest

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


def test_a_table_that_was_cut_short_is_refused(tmp_path):
    judge = FittedModel("judge")
    judge.folder = tmp_path
    (tmp_path / "embeddings.f16").write_bytes(bytes(4000))
    with pytest.raises(ModelUnavailable, match="cut short"):
        judge.run(layout.pair_ids(*TURNS))


def test_doctor_names_other_versions_folders_and_leaves_them(mem, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMORY_MODEL_CACHE", str(tmp_path))
    old, current = tmp_path / "fitted-0123", sources.converted_folder(sources.SMALL)
    old.mkdir()
    current.mkdir()
    [detail] = [finding.detail for finding in examine(mem) if finding.part == "old models"]
    assert (str(old) in detail, str(current) in detail, old.is_dir()) == (True, False, True)
