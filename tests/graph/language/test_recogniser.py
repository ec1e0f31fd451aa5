import json
from pathlib import Path

import pytest

from graph.language.models import Models
from graph.language.parser import Parser
from graph.language.pipeline import DEFAULT_PIPELINE, ensure_pipeline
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
    "\n\nNew\tYork\u00a0City \r\n Москва مصر \x00 Bank Of\nAmerica\n",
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


def test_a_pipeline_of_your_own_is_loaded_whole_and_left_to_spacy(tmp_path):
    import spacy

    own = spacy.blank("en")
    own.add_pipe("entity_ruler", name="ner").add_patterns([{"label": "ORG", "pattern": "zorp"}])
    word = own.vocab.strings.add("kept-with-the-pipeline")
    own.to_disk(folder := tmp_path / f"{DEFAULT_PIPELINE}_mine")
    [doc] = Parser(folder).parse(["Ask zorp."])
    assert ([name.text for name in doc.ents], word in doc.vocab.strings) == (["zorp"], True)


@pytest.mark.parametrize("scores", [lambda rows: rows[:, :2], lambda rows: -rows], ids=["fails", "differs"])
def test_a_spacy_of_another_design_decodes_for_itself(pipeline, monkeypatch, scores):
    usual = Recogniser._scores
    monkeypatch.setattr(Recogniser, "_scores", lambda *given: scores(usual(*given)))
    assert Recogniser.of(pipeline) is None
