"""The write benchmark's sentences and its verdict. Nothing here is timed."""

import pytest

from benchmarks import write_cost
from benchmarks.write_cost import Cost


def test_no_sentence_is_written_twice():
    texts = write_cost.sentences()
    assert len(set(texts)) == len(texts) > 1200


@pytest.mark.parametrize(("fact", "status"), [(Cost(50, 50), 0), (Cost(51, 20), 1), (Cost(20, 51), 1)])
def test_it_fails_if_either_clock_shows_more_than_five_episodes(monkeypatch, fact, status):
    monkeypatch.setattr(write_cost, "measure", lambda *texts: (fact, Cost(10, 10)))
    assert write_cost.main([]) == status
