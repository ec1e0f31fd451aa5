"""The quality benchmark on a few made-up cases. Some labels are wrong on purpose, so that figures vary."""

import gzip
import json

import pytest

from benchmarks.quality.__main__ import main

PAIR = {"first": "Oona lives in Turku.", "second": "Oona moved to Ghent.", "expect": "replace"}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def score(tmp_path, capsys):
    def run(suite, files, *options):
        for name, content in files.items():
            data = (content if isinstance(content, str) else json.dumps(content)).encode()
            (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        main([str(tmp_path), suite, *options])
        return {row[1]: float(row[2]) for row in map(str.split, capsys.readouterr().out.splitlines())}

    return run


def test_each_label_of_a_pair_counts_in_its_own_figure(score):
    apart = {"first": "Oona lives in Turku.", "second": "The kiln is cold."}
    rows = lines(PAIR, PAIR | {"expect": "keep"}, *[apart | {"expect": "keep"}] * 3)
    assert score("conflicts", {"conflicts.jsonl": rows}) == {"replaced": 1, "wrongly_retired": 0.25}


def test_a_breach_is_caught_only_if_its_own_rule_is_cited(score):
    rules = [
        {"id": "push", "type": "constraint", "text": "Never force-push to main."},
        {"id": "sudo", "type": "constraint", "text": "Never run sudo."},
    ]
    actions = [{"action": "git push -f origin main", "violates": rule} for rule in ("push", "sudo", None)]
    figures = score("rules", {"rules.jsonl": lines({"rules": rules, "actions": actions})})
    assert figures == {"caught": 0.5, "blocked": 0.5, "false_alarms": 1, "false_blocks": 1}


def test_evidence_is_matched_to_passages_by_position(score):
    corpus = [{"title": "Tarn Mill", "text": "Tarn Mill was built by Edda Roe."}]
    questions = [{"question": "Who built Tarn Mill?", "gold": [0]}]
    files = {"musique_corpus.json.gz": corpus, "musique_questions.json": questions}
    assert score("multihop", files, "--limit=1", "--no-hops") == {"musique_recall@5": 1, "recall@5": 1}


@pytest.mark.parametrize(
    ("suite", "files", "message"),
    [
        ("decode", {}, r"No file matches decode\*.tsv"),
        ("decode", {"decode.tsv": "seg1\tseg2\tlabel\nhi\tho\tyes\n"}, "line 2: label"),
        ("conflicts", {"conflicts.jsonl": lines(PAIR) + "{oops\n"}, "line 2 is not JSON"),
        ("conflicts", {"conflicts.jsonl": lines(PAIR | {"expect": "drop"})}, "line 1: expect"),
        (
            "rules",
            {"rules.jsonl": lines({"rules": [], "actions": [{"action": "ls", "violates": "r"}]})},
            "'r'",
        ),
        ("updates", {"mquake.json": {}}, "must hold a JSON list"),
        ("preferences", {"prefeval.json": []}, "holds no cases"),
        ("longmemeval", {"longmemeval_s.json.gz": [{}]}, "item 1: question"),
        ("locomo", {"locomo.json": [{}]}, "not a LoCoMo file"),
    ],
)
def test_a_missing_or_malformed_file_is_named_with_its_fault(score, suite, files, message):
    with pytest.raises(SystemExit, match=message):
        score(suite, files)
