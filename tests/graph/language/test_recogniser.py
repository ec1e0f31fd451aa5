import json
from pathlib import Path

import pytest

from graph.language.models import Models
from graph.language.pipeline import ensure_pipeline
from graph.language.recogniser import Recogniser
from graph.language.spacy_loading import load_pipeline

EDGES = [
    "",
    " ",
    "Lisbon",
    "We flew to New York",
    "Ask the Bank of  \n England. Maria da Silva\n\nAcme Corp. paid $4.5 million on 3 March 2021 at 10 pm",
    "The United States. Department of Justice",
    "北京 🙂 Jean-Luc Picard's",
]


@pytest.fixture(scope="module")
def pipeline():
    return load_pipeline(ensure_pipeline(None))


def test_the_names_are_those_that_spacy_finds(pipeline):
    lines = (Path(__file__).parents[3] / "benchmarks/cases/conflicts_fresh.jsonl").read_text().splitlines()
    fields = (field for line in lines[:60] for field in json.loads(line).values())
    texts = [*EDGES, *(field for field in fields if isinstance(field, str) and " " in field)]

    def marks(docs):
        return [[(word.text, word.ent_iob_, word.ent_type_) for word in doc] for doc in docs]

    expected = list(pipeline.pipe(texts))
    assert Recogniser.of(pipeline) is not None
    assert sum(len(name) > 1 for doc in expected for name in doc.ents) > 10
    assert marks(Models().parse(texts)) == marks(expected)


def test_a_pipeline_that_sets_names_of_its_own_is_left_to_spacy(pipeline):
    pipeline.add_pipe("entity_ruler", before="ner")
    try:
        assert Recogniser.of(pipeline) is None
    finally:
        pipeline.remove_pipe("entity_ruler")
