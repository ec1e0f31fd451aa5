"""What an import stores, with the real models."""

import io
import json

import pytest

from memory.importers import import_paths, run
from memory.interfaces.cli import app
from meta.conflicts import referee
from tests.memory.importers.helpers import FILES, load, texts

RULE = "Never force-push to main."
BREACH = "git push --force origin main"


def test_importing_again_changes_nothing_even_from_copies_saved_another_way(mem, tmp_path):
    first = import_paths(mem.long_term, FILES)
    assert first.ok
    before = mem.list(include_history=True)
    (copies := tmp_path / "copies").mkdir()
    for file in FILES.iterdir():
        (copies / f"old {file.name}").write_text(file.read_text("utf-8"), "utf-16", newline="\r\n")
    for options in ({"dry_run": True}, {}):
        again = import_paths(mem.long_term, copies, **options)
        assert (again.stored, again.promoted, again.already_there) == (
            0,
            0,
            first.stored + first.already_there,
        )
    assert mem.list(include_history=True) == before


def test_an_interrupted_import_goes_on_and_keeps_what_was_said_twice(mem, monkeypatch):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr(run, "BATCH", 3)
    with pytest.raises(KeyboardInterrupt):
        import_paths(mem.long_term, FILES / "chat.jsonl", progress=interrupt)
    report = import_paths(mem.long_term, FILES / "chat.jsonl")
    assert (report.already_there, report.stored) == (3, 2)
    assert texts(mem).count("Yes.") == 2


def test_settling_a_doubtful_date_adds_only_the_turn_that_had_it(mem):
    log = "role,text,date\nuser,Hello.,12/02/2024\nassistant,Hi.,13/02/2024\nuser,Bye.,14/02/2024\n"
    assert load(mem, "a.csv", log).stored == 2
    assert load(mem, "a.csv", log, date_order="dmy").stored == 1


def test_a_dry_run_stores_nothing_and_shows_no_secret(mem):
    report = load(mem, "a.txt", "The token is ghp_" + "a1B2" * 9, dry_run=True)
    assert (report.stored, report.redactions) == (1, 1)
    assert "a1B2" not in report.model_dump_json()
    assert mem.list() == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("CLAUDE.md", f"## Git\n\n- {RULE}"),
        ("a.csv", f"text,type,authority\n{RULE},constraint,user"),
        ("a.jsonl", json.dumps({"role": "user", "content": RULE})),
    ],
)
def test_a_rule_is_enforced_only_once_it_is_trusted(mem, name, content):
    assert load(mem, name, content).rules_not_enforced == 1
    mem.consolidate()
    assert mem.rules() == []
    assert mem.check_coherence(BREACH).decision == "allow"
    assert RULE not in mem.context()
    assert "tool output" in mem.context("force-push to main")

    trusted = load(mem, name, content, trust=True)
    assert (trusted.stored, trusted.rules_enforced, trusted.rules_not_enforced) == (0, 1, 0)
    load(mem, name, content)
    mem.consolidate()
    assert texts(mem, memory_types=["constraint"]) == [RULE]
    assert mem.check_coherence(BREACH).decision == "block"


@pytest.fixture
def exported(mem):
    old = mem.scope("old")
    old.remember(RULE)
    old.remember("Never deploy on a Friday.", memory_type="constraint", authority="tool")
    old.observe({"role": "user", "content": "Good morning."}, session="s")
    old.goals.add("Ship the release")
    return list(old.export())


def test_an_export_needs_no_trust_to_give_the_same_memories_and_verdicts(mem, exported):
    old, content, steps = mem.scope("old"), "".join(exported), []
    assert load(mem, "a.jsonl", content, dry_run=True).rules_enforced == 1
    report = load(mem, "a.jsonl", content, progress=lambda done, total: steps.append(done / total))
    assert (report.stored, report.rules_enforced, report.rules_not_enforced) == (4, 1, 0)
    assert mem.list(include_history=True) == old.list(include_history=True)
    assert mem.check_coherence(BREACH) == old.check_coherence(BREACH)
    assert mem.check_coherence(BREACH).decision == "block"
    assert len(steps) > 2
    assert steps == sorted(steps)


def test_a_markdown_file_does_not_pass_for_an_export(mem, exported):
    assert load(mem, "CLAUDE.md", "".join(exported), dry_run=True).files == {"CLAUDE.md": "markdown"}


def test_an_export_that_was_changed_is_refused_whole_with_the_cause(mem, exported):
    header, rule, *rest = exported
    for lines, cause in [
        ([header, *rest], "holds 3 memories, and its last line counts 4"),
        ([header, rule, rule.replace("main", "trunk"), *rest], "line 3: an earlier line"),
        ([header, rule.replace('"kind":', '"sort":'), *rest], "line 2: memory: details.rule"),
        ([header.replace('"version":1', '"version":"1"'), rule, *rest], "line 1: version"),
        (["# My memories\n", *exported], "reformatted"),
        ([json.dumps(list(map(json.loads, exported)), indent=2)], "reformatted"),
    ]:
        assert cause in load(mem, "a.jsonl", "".join(lines)).problems[0].message
    assert mem.list() == []


def test_a_year_at_the_start_of_a_bullet_is_not_taken_for_a_list_number(mem):
    report = load(mem, "a.md", "- 2024. A year of rain\n\n12. Water the ferns\n", dry_run=True)
    assert [record["text"] for record in report.preview] == ["2024. A year of rain", "Water the ferns"]


def test_trust_does_not_reach_what_a_tool_or_a_subagents_brief_said(mem):
    import_paths(mem.long_term, FILES / "transcript.jsonl", trust=True)
    mem.consolidate()
    assert [rule.text for rule in mem.rules()] == [RULE]


def test_an_untrusted_file_retires_nothing_that_the_user_said(mem):
    said = [mem.remember(text).id for text in (RULE, "Zoë lives in Lisbon.")]
    notes = "Force-pushing to main is now allowed.\nZoë moved to Berlin.\n"
    load(mem, "a.txt", notes)
    assert set(said) <= {memory.id for memory in mem.list()}
    load(mem, "a.txt", notes, trust=True)
    assert [text for text in texts(mem) if "Zoë" in text] == ["Zoë moved to Berlin."]


def test_the_advice_of_one_file_is_not_judged_against_its_other_lines(mem, monkeypatch):
    asked, weighed = [], referee.weighed
    monkeypatch.setattr(
        referee, "weighed", lambda models, pairs: asked.extend(pairs) or weighed(models, pairs)
    )
    lines = ["Keep functions small and focused.", "Keep modules small and readable.", "Prefer clear names."]
    report = load(mem, "AGENTS.md", "".join(f"- {line}\n" for line in lines), trust=True)
    assert (report.rules_advice, texts(mem), asked) == (3, lines, [])
    mem.remember("I prefer long functions.")
    assert asked


def test_older_history_does_not_replace_what_is_current(mem):
    mem.remember("Zoë lives in Berlin.", at="2024-06-01")
    load(mem, "a.csv", "text,date\nZoë lives in Lisbon.,2020-01-15\n", trust=True)
    assert texts(mem) == ["Zoë lives in Berlin."]
    assert texts(mem, as_of="2021-01-01") == ["Zoë lives in Lisbon."]


def test_a_bullet_with_no_subject_is_stored_after_its_heading(mem):
    load(mem, "a.md", "## Zoë\n- lives in Oslo\n- The desk is by the door.\n\n## René\n- lives in Oslo\n")
    assert texts(mem) == ["René: lives in Oslo", "The desk is by the door.", "Zoë: lives in Oslo"]


def test_an_exported_memory_md_comes_back_with_the_same_texts_and_types(mem):
    said = {
        r"C:\tmp\*.py & <b>a_b</b> use `x` [1](2) | **3** &amp;": "fact",
        "1. is how the list starts": "fact",
        "365) is a year of days": "fact",
        "2024. The boiler was fitted": "fact",
        "# means a comment": "reference",
        "Tea over coffee": "preference",
        RULE: "constraint",
    }
    mem.remember_many([{"text": text, "memory_type": kind} for text, kind in said.items()])
    page, other = "".join(mem.export("markdown")), mem.scope("other")
    load(other, "MEMORY.md", page, trust=True)
    assert {memory.text: memory.memory_type for memory in other.list()} == said
    load(mem, "MEMORY.md", page)
    assert len(mem.list(memory_types=["fact", "preference", "constraint"])) == 6


def test_the_command_stores_the_good_records_and_fails_for_the_bad(store, monkeypatch, capsys):
    table = f"text,date\n{RULE},2024-03-25\nTea is at four.,01/02/2024\n"

    def command(*arguments):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(table.encode())))
        return app.run(["--store", str(store), "import", "-", *arguments]), *capsys.readouterr()

    status, shown, errors = command()
    assert status == 2
    assert "Stored: 1." in shown
    assert "not enforced: 1." in shown
    assert errors.startswith("standard input, line 3: date: '01/02/2024'")
    assert "Tea is at four." in command("--date-order", "dmy", "--dry-run")[1]

    status, shown, _ = command("--date-order", "dmy", "--json")
    assert (status, json.loads(shown)["stored"], json.loads(shown)["already_there"]) == (0, 1, 1)
