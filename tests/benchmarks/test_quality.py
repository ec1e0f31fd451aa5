"""The quality benchmark on a few made-up cases. Some labels are wrong on purpose, so that figures vary."""

import gzip
import json

import pytest

from benchmarks.quality.__main__ import main
from benchmarks.quality.capture import has_words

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


def test_a_chat_scores_its_facts_and_its_idle_turns_and_skips_unlabelled_ones(score):
    def turn(text, role="user", **labels):
        return {"role": role, "text": text, "session": "s", "at": "2025-01-01T10:00:00"} | labels

    def fact(word, ended):
        return {"says": word, "words": [word], "ended": ended}

    turns = [
        turn("I live in Turku.", facts=[fact("turku", False), fact("ghent", False), fact("turku", True)]),
        turn("Noted.", "assistant", facts=[]),
        turn("I have a dog called Pim.", facts=[]),
        turn("thanks!", facts=[]),
        turn("ok", facts=[fact("turku", True)]),
        turn("bye"),
    ]
    figures = score("chats", {"chats.jsonl": lines({"turns": turns})})
    assert figures == {"captured": 0.5, "stale": 0.5, "junk": 0.5}


def test_a_change_counts_only_if_the_first_turn_was_kept(score):
    move = {"first": "I live in Turku.", "second": "I moved to Ghent.", "expect": "replace"}
    rows = lines(move, move | {"first": "thanks!"}, move | {"expect": "keep"}, move | {"first": "hi"})
    figures = score("changes", {"changes.jsonl": rows})
    assert figures == {"kept": 0.5, "replaced": 0.333, "wrongly_retired": 1, "false_conflicts": 0}


def test_notes_link_in_either_direction_and_an_unknown_name_is_a_miss(score):
    book = {
        "notes": [{"text": "Oona Salo lives in Turku.", "at": "2025-01-01"}],
        "links": [["Turku", "Oona Salo"], ["Oona Salo", "Ghent"]],
        "ended": [["Oona Salo", "Turku"]],
        "same": [["Oona Salo", "oona salo"], ["Oona Salo", "Turku"], ["Pim", "Pim"], ["Turku", "Ghent"]],
    }
    figures = score("notes", {"notes.jsonl": lines(book)})
    assert figures == {"linked": 0.5, "stale_links": 1, "merged": 0.25, "open_conflicts": 0}


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Has 12 Hens.", True), ("has 120 hens", False), ("0.12 hens", False), ("hens on 2025-12-01", False)],
)
def test_a_number_matches_only_where_it_stands_alone(text, expected):
    assert has_words(text, ["12", "hen"]) is expected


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
        ("chats", {"chats.jsonl": lines({"turns": []})}, "line 1: turns"),
        ("notes", {"notes.jsonl": lines({"notes": [{"text": "Hi.", "at": "soon"}]})}, "notes.0.at"),
        ("updates", {"mquake.json": {}}, "must hold a JSON list"),
        ("preferences", {"prefeval.json": []}, "holds no cases"),
        ("longmemeval", {"longmemeval_s.json.gz": [{}]}, "item 1: question"),
        ("locomo", {"locomo.json": [{}]}, "not a LoCoMo file"),
    ],
)
def test_a_missing_or_malformed_file_is_named_with_its_fault(score, suite, files, message):
    with pytest.raises(SystemExit, match=message):
        score(suite, files)
