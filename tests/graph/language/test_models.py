import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from graph.errors import InvalidInput, ModelUnavailable
from graph.language import background, loading, parser
from graph.language.fetch import fetch_models, model_status
from graph.language.fitted.sources import LARGE, RERANKER
from graph.language.models import Models
from graph.language.torch_models import label_columns
from tests.store.children import in_child

MODELS = Models()


def as_folder(source):
    """A default model under another name, so that sentence-transformers runs it."""
    paths = [source.file(name) for name in (*source.files, "tokenizer.json", "tokenizer_config.json")]
    return str(paths[0].parent)


def test_the_default_embedder_ranks_by_meaning():
    scores = MODELS.embed(["The cat sleeps.", "Taxes are due."]) @ MODELS.embed_query("a napping kitten")
    assert scores[0] > scores[1] + 0.2
    assert MODELS.embed([]).shape == (0, 384)


def test_the_default_embedder_imports_no_torch_spacy_or_downloader():
    code = (
        "import sys; from graph.language.models import Models; Models().embed_query('x');"
        "print({'torch', 'spacy', 'huggingface_hub.file_download'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_tokenizer_marker_is_read_as_text():
    assert np.array_equal(MODELS.embed_query("a [SEP] b"), MODELS.embed_query("a [ sep ] b"))


def test_a_multilingual_embedder_can_replace_the_default():
    models = Models(embedder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    scores = models.embed(["数据库每晚自动备份", "猫在睡觉 </s>"]) @ models.embed_query(
        "nightly database backup"
    )
    assert scores[0] > scores[1] + 0.2
    assert models.embed([]).shape == (0, 384)


def test_e5_reads_queries_and_documents_with_different_prefixes():
    models = Models(embedder="intfloat/e5-small-v2")
    assert 0.8 < models.embed(["red bike"])[0] @ models.embed_query("red bike") < 0.99


def test_entailment_tells_agreement_from_contradiction():
    premise = "Ana lives in Lisbon."
    agrees, clashes = MODELS.entail([(premise, "Ana has a home."), (premise, "Ana doesn't live in Lisbon.")])
    assert agrees.contradicts < 0.1 < 0.9 < clashes.contradicts
    assert sum(agrees) == pytest.approx(1, abs=1e-5)


def test_entailment_labels_come_from_the_model():
    assert label_columns({0: "CONTRADICTION", 1: "entailment", 2: "neutral"}) == [1, 2, 0]
    with pytest.raises(ValueError, match="labels"):
        label_columns({0: "LABEL_0"})


def test_the_reranker_scores_from_zero_to_one():
    answer, other = MODELS.rerank("Where does Ana live?", ["Ana lives in Lisbon.", "Taxes are due."])
    assert 0 <= other < 0.5 < answer <= 1


def test_the_default_entailment_and_reranker_agree_with_sentence_transformers():
    exact = Models(entailment=as_folder(LARGE), reranker=as_folder(RERANKER))
    pairs = [
        ("Ana lives in Lisbon. " + "It rains. " * 50, "Ana likes Portugal."),
        ("Bo is ill.", "Bo is well."),
    ]
    assert np.array(MODELS.entail(pairs)) == pytest.approx(np.array(exact.entail(pairs)), abs=0.05)
    query, texts = "Where does Ana live?", ["Ana left Lisbon.", "Ana has a flat in Porto. " * 100]
    assert MODELS.rerank(query, texts) == pytest.approx(exact.rerank(query, texts), abs=0.05)


def test_a_forked_child_runs_a_model_that_its_parent_ran_on_two_threads():
    import torch

    models = Models(reranker=as_folder(RERANKER), threads=2)

    def rerank():
        return models.rerank("Where does Ana live?", ["Ana lives in Lisbon. " * 40] * 4)

    rerank()
    before = torch.get_num_threads()
    torch.set_num_threads(2)  # the model may have been loaded with one
    try:
        expected = rerank()
        assert in_child(rerank) == pytest.approx(expected, abs=1e-4)
    finally:
        torch.set_num_threads(before)


def test_a_parse_is_shared_until_texts_are_forgotten():
    first = MODELS.parse(["Zyxwort sings."])[0]
    assert MODELS.parse(["Zyxwort sings."])[0] is first
    Models.forget_texts()
    assert "Zyxwort" not in MODELS.parse(["Bo sings."])[0].vocab.strings


def test_the_vocabulary_does_not_grow_for_ever(monkeypatch):
    size = len(MODELS.parse(["Qwertle hums."])[0].vocab.strings)
    monkeypatch.setattr(parser, "MAX_STRINGS", size - 1)
    assert "Qwertle" not in MODELS.parse(["Bo hums."])[0].vocab.strings


def test_threads_share_one_load():
    shelf = loading.Shelf("model")
    with ThreadPoolExecutor(4) as pool:
        models = list(pool.map(lambda _: shelf.get("name", object), range(16)))
    assert len(set(models)) == 1


def test_a_failed_load_is_remembered_for_a_while(monkeypatch):
    shelf = loading.Shelf("model")
    for load in (lambda: 1 / 0, lambda: "loaded"):
        with pytest.raises(ModelUnavailable, match="division by zero"):
            shelf.get("slow to retry", load)
    monkeypatch.setattr(loading, "RETRY_SECONDS", 0)
    with pytest.raises(ModelUnavailable):
        shelf.get("quick to retry", lambda: 1 / 0)
    assert shelf.get("quick to retry", lambda: "loaded") == "loaded"


def test_a_folder_with_no_model_is_named_in_the_error(tmp_path, capsys):
    models = Models(embedder=str(tmp_path))
    with pytest.raises(ModelUnavailable, match=tmp_path.name):
        fetch_models(models, everything=False)
    assert capsys.readouterr().out == ""
    status = model_status(models)
    assert (status["embedder"], status["spacy"]) == (f"missing: {tmp_path}", "ready: en_core_web_sm")


def test_a_bad_thread_count_is_refused(monkeypatch):
    with pytest.raises(InvalidInput):
        Models(threads=0)
    monkeypatch.setenv("MEMORY_THREADS", "many")
    with pytest.raises(InvalidInput, match="MEMORY_THREADS"):
        MODELS.embed(["text"])


def test_a_failure_in_the_background_reaches_the_caller():
    wait = background.start(lambda: 1 / 0, in_background=True)
    with pytest.raises(ZeroDivisionError):
        wait()


def test_a_query_has_one_vector_in_the_background_or_not():
    vector = Models().embed_query("Where does Ana live?")
    assert np.array_equal(Models(threads=2).start_query("Where does Ana live?")().vector, vector)


def test_a_querys_words_come_whole_with_a_row_for_each_token():
    words = dict(Models().embed_words("Où is Kubernetes?").words)
    assert list(words) == ["Où", "is", "Kubernetes", "?"]
    assert len(words["Kubernetes"]) > len(words["is"]) == 1


EVERY_MODEL = """
import importlib.util, sys
from graph.language.fetch import fetch_models
from graph.language.fitted.questions import question_tokens
from graph.language.models import Models

models = Models()
fetch_models(models, everything=True)
models.load_tagger()
models.tag_rule(["Never push."])
models.point(lambda: question_tokens("Who?"))
print("torch" in sys.modules, bool(importlib.util.find_spec("torch")))
"""


def test_no_default_model_imports_torch_and_it_stays_findable():
    assert subprocess.check_output([sys.executable, "-c", EVERY_MODEL], text=True).split() == [
        "False",
        "True",
    ]


def test_a_process_ends_cleanly_with_an_embedding_under_way():
    program = (
        "from graph.language.models import Models; [Models(threads=2).start_query('a ' * 400) for _ in 'ab']"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_texts_that_threads_share_keep_their_order_and_their_vectors():
    texts = [f"Locker {number} is free." for number in range(12)]
    expected = MODELS.embed(texts)
    with Models(threads=3).embedding(texts) as finish:
        assert np.array_equal(finish(), expected)
    with pytest.raises(ZeroDivisionError), background.share(lambda n: 1 / n, [1, 0, 2], helpers=2) as finish:
        finish()


def test_helpers_begin_nothing_more_once_their_caller_is_interrupted():
    begun, has_begun, may_go_on = [], threading.Event(), threading.Event()

    def work(number):
        begun.append((number, threading.current_thread()))
        has_begun.set()
        may_go_on.wait(60)

    with pytest.raises(KeyboardInterrupt), background.share(work, range(9), helpers=1):
        has_begun.wait(60)
        raise KeyboardInterrupt
    may_go_on.set()
    helper = begun[0][1]
    helper.join(60)
    assert not helper.is_alive()
    assert begun == [(0, helper)]
