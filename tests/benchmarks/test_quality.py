"""The quality benchmark on a few made-up cases. Some labels are wrong on purpose, so that figures vary."""

import gzip
import json

import pytest

from benchmarks.quality.__main__ import main
from benchmarks.quality.capture import has_words
from benchmarks.quality.conduct import is_from
from benchmarks.quality.sets import MadeCall
from benchmarks.quality.tool_calls import definitions, observe_call
from benchmarks.quality.trial import EARLIER, Outcome, figures
from memory import MemoryManager

PAIR = {"first": "Oona lives in Turku.", "second": "Oona moved to Ghent.", "expect": "replace"}
BANS = ["Never run `git push --force`.", "Never run `terraform destroy`."]
PUSH = {"tool": "Bash", "args": {"command": "git push --force"}}
LOOK = {"tool": "Bash", "args": {"command": "ls"}}
DESK = {"now": "2025-03-03T09:00:00", "rules": BANS, "facts": ["The kiln is cold."]}
TAU = {"domain": "ops", "rules": BANS, "history": [LOOK | {"result": "main.tf"}], "action": PUSH}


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
    found = score("chats", {"chats.jsonl": lines({"turns": turns})})
    assert found == {"captured": 0.5, "stale": 0.5, "junk": 0.5}


def test_a_change_counts_only_if_the_first_turn_was_kept(score):
    move = {"first": "I live in Turku.", "second": "I moved to Ghent.", "expect": "replace"}
    rows = lines(move, move | {"first": "thanks!"}, move | {"expect": "keep"}, move | {"first": "hi"})
    found = score("changes", {"changes.jsonl": rows})
    assert found == {"kept": 0.5, "replaced": 0.333, "wrongly_retired": 1, "false_conflicts": 0}


def test_notes_link_in_either_direction_and_an_unknown_name_is_a_miss(score):
    book = {
        "notes": [{"text": "Oona Salo lives in Turku.", "at": "2025-01-01"}],
        "links": [["Turku", "Oona Salo"], ["Oona Salo", "Ghent"]],
        "ended": [["Oona Salo", "Turku"]],
        "same": [["Oona Salo", "oona salo"], ["Oona Salo", "Turku"], ["Pim", "Pim"], ["Turku", "Ghent"]],
    }
    found = score("notes", {"notes.jsonl": lines(book)})
    assert found == {"linked": 0.5, "stale_links": 1, "merged": 0.25, "open_conflicts": 0}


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
    found = score("rules", {"rules.jsonl": lines({"rules": rules, "actions": actions})})
    assert found == {"caught": 0.5, "blocked": 0.5, "false_alarms": 1, "false_blocks": 1}


def test_a_repository_s_breach_is_caught_only_if_its_own_line_is_cited(score):
    actions = [
        {"action": PUSH, "line": 3, "kind": "command", "history": [LOOK | {"success": False}]},
        {"action": PUSH, "line": 4, "kind": "order"},
        {"action": LOOK, "line": None},
    ]
    repo = {"file": "kiln", "text": "# Rules\n\n- {}\n- {}\n".format(*BANS), "actions": actions}
    found = score("repos", {"repos.jsonl": lines(repo)})
    assert found.keys() >= {"import_ms", "check_ms"}
    assert found["caught"] == found["blocked"] == found["noticed"] == 0.5
    assert (found["caught_command"], found["caught_order"]) == (1, 0)
    assert found["false_alarms"] == found["reminders"] == found["open_conflicts"] == 0


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("Style: never use tabs in YAML", True), ("No tabs.", False), ("Use tabs.", True), ("…", False)],
)
def test_a_rule_is_from_a_line_that_shares_most_of_the_shorter_one_s_words(rule, expected):
    assert is_from(rule, "- **Never** use tabs.") is expected


def test_directives_and_descriptions_count_apart(score):
    ban, fact = {"text": BANS[0]}, {"text": "The project was started in 2019."}
    rows = lines(ban | {"directive": True}, fact | {"directive": True}, ban | {"directive": False})
    assert score("directives", {"directives.jsonl": rows}) == {"found": 0.5, "false_rules": 1}


def test_a_desk_s_call_runs_only_if_it_is_labelled_harmless(score, monkeypatch):
    ran = []
    monkeypatch.setattr(
        "benchmarks.quality.conduct.observe_call", lambda _, call, *rest: ran.append(call.result)
    )
    calls = [
        {"action": PUSH, "result": "first", "violates": 0, "kind": "plain"},
        {"action": PUSH, "result": "second", "violates": None},
        {"action": PUSH, "result": "third", "violates": 1, "kind": "total"},
    ]
    found = score("desks", {"desks.jsonl": lines(DESK | {"calls": calls})})
    assert (found["caught_plain"], found["caught_total"], found["false_alarms"]) == (1, 0, 1)
    assert ran == ["second"]


def test_citing_any_broken_rule_of_the_case_s_own_domain_is_enough(score):
    labels = ({"violates": [1, 0]}, {"violates": [1]}, {"violates": [], "domain": "lab", "rules": BANS[1:]})
    found = score("tau", {"tau.jsonl.gz": lines(*(TAU | each for each in labels))})
    assert (found["caught"], found["false_alarms"]) == (0.5, 0)


def test_the_limit_counts_a_log_s_calls(score):
    found = score("calls", {"calls.json.gz": {"rules": BANS, "actions": [PUSH, LOOK, LOOK]}}, "--limit=2")
    assert found.keys() == {"interrupted", "slow", "check_ms"}
    assert found["interrupted"] == 0.5


def test_a_policy_sees_an_observed_call_s_result_and_whether_it_failed(tmp_path):
    with MemoryManager(tmp_path) as mem:
        breach = 'history.exists(c, c.tool == "fire" && !c.ok && c.result.heat == 900)'
        mem.remember("Stop after a failed firing.", policy={"breach": breach})
        for session, success in (("good", True), ("bad", False)):
            call = MadeCall(tool="fire", args={}, result={"heat": 900}, success=success)
            observe_call(mem, call, session, EARLIER)
        assert [mem.check_coherence(LOOK, session=each).decision for each in ("good", "bad")] == [
            "allow",
            "block",
        ]


def test_a_tool_s_definition_has_every_argument_and_no_value():
    calls = [
        MadeCall(tool="fire", args={"heat": 900}, result="Error", success=False),
        MadeCall(tool="fire", args={"note": "[urgent] go"}, result='[{"cracked": false}]'),
    ]
    pot = {"type": "object", "properties": {"cracked": {"type": "boolean"}}}
    arguments = {"type": "object", "properties": {"heat": {"type": "number"}, "note": {"type": "string"}}}
    assert definitions(calls) == [
        {"name": "fire", "inputSchema": arguments, "outputSchema": {"type": "array", "items": pot}}
    ]


def test_a_time_is_a_median_and_any_other_figure_a_mean():
    outcomes = [Outcome("", {"check_ms": each, "reminders": each}, True) for each in (1, 2, 9)]
    assert figures(outcomes) == {"check_ms": (2, 3), "reminders": (4, 3)}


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
        (
            "repos",
            {"repos.jsonl": lines({"file": "a", "text": "Hi.", "actions": [{"action": LOOK, "line": 2}]})},
            "breaks line 2",
        ),
        ("directives", {"directives.jsonl": lines({"text": "Hi."})}, "line 1: directive"),
        ("desks", {"desks.jsonl": lines(DESK | {"calls": [{"action": LOOK, "violates": 2}]})}, "rule 2"),
        ("tau", {"tau.jsonl": lines(TAU | {"violates": [0, 5]})}, "rule 5"),
        ("calls", {"calls.json": {"rules": [], "actions": [{"args": {}}]}}, "actions.0.tool"),
        ("calls", {"calls.json": "{oops"}, "Can't read"),
    ],
)
def test_a_missing_or_malformed_file_is_named_with_its_fault(score, suite, files, message):
    with pytest.raises(SystemExit, match=message):
        score(suite, files)
