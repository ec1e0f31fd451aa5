"""Notes and other stores' memories keep their dates and their subjects."""

import json
from datetime import date

import pytest

from tests.memory.importers.helpers import column, load, texts


@pytest.mark.parametrize(
    ("name", "content", "day"),
    [
        ("2025-02-05.md", "Tea.", "2025-02-05"),
        ("2025_02_05.txt", "Tea.", "2025-02-05"),
        ("202502051430 Standup.md", "Tea.", "2025-02-05"),
        ("25.02.2025.md", "Tea.", "2025-02-25"),
        ("MEMORY.md", "## 2024-01-01\n## [[2025-02-05]] Standup\n### Drinks\nTea.", "2025-02-05"),
        ("a.md", "# Wednesday, February 5th, 2025\nTea.", "2025-02-05"),
        ("2020-01-01.md", '\n---\ndate: "[[2025-02-05]]"\n---\nTea.', "2025-02-05"),
        ("2025-02-05.md", "---\ncreated: 2025-03-01\n---\nTea.", "2025-02-05"),
        ("2099-02-05 Trip.md", "Tea.", None),
        ("a.md", "# Deadline 2025-02-05\n## March 2025\n### 2025-13-01\nTea.", None),
    ],
)
def test_a_note_is_dated_by_its_name_heading_or_properties(read, name, content, day):
    assert column(read(name, content), "text", "at") == [("Tea.", day and f"{day}T00:00:00Z")]


def test_a_doubtful_date_in_a_name_is_not_guessed(read):
    report = read("01-02-2025.md", "Tea.")
    assert column(report, "at") == [None]
    assert "--date-order" in report.warnings[0]
    assert column(read("01-02-2025.md", "Tea.", date_order="dmy"), "at") == ["2025-02-01T00:00:00Z"]


@pytest.mark.parametrize(
    ("properties", "found", "cause"),
    [
        ('date: "{{date}}"', ["Tea."], "'{{date}}' is not a date"),
        ("date: {{date}}\ntags:\n  - a", ["date: {{date}}\ntags:\n  - a", "Tea."], "not valid YAML"),
    ],
)
def test_a_templates_properties_cost_a_note_neither_its_lines_nor_its_day(read, properties, found, cause):
    report = read("2025-02-05.md", f"---\n{properties}\n---\nTea.")
    assert column(report, "text", "at") == [(text, "2025-02-05T00:00:00Z") for text in found]
    assert (report.ok, cause in report.warnings[0]) == (True, True)


def test_a_doubtful_date_property_is_refused_with_its_remedy(read):
    assert "--date-order" in read("a.md", "---\ndate: 01/02/2025\n---\nTea.").problems[0].message


def test_the_items_of_a_notes_list_do_not_replace_one_another(mem):
    note = "## Pastry\n- 170g (1 cup) flour\n- 113g (8 tbsp) butter\n"
    note += "## Filling\n- 90g (7 tbsp) sugar\n- 15g (2 tbsp) flour\n- 75g (5 tbsp) butter\n"
    load(mem, "Plum and almond tart.md", note, trust=True)
    assert len(texts(mem)) == 5


def test_yesterday_in_a_daily_note_is_the_day_before_the_note(mem):
    load(mem, "2025-02-05.md", "# 2025-02-05\n\n- Ines sold the van yesterday.\n")
    assert mem.explain(mem.list()[0].id).event_dates[0][0] == date(2025, 2, 4)


@pytest.mark.parametrize(
    ("name", "content", "found"),
    [
        (
            "USER.md",
            "One is\nlong.\n§\nTwo costs § 4.\n§\nThree.",
            ["One is long.", "Two costs § 4.", "Three."],
        ),
        ("a.md", "> [!warning]- Boiler\n> It is due in May.", ["Boiler: It is due in May."]),
        (
            "AGENTS.md",
            "> [!IMPORTANT]\n> Never use yarn.\n\n> [!NOTE]\n> - Use pnpm.",
            ["Never use yarn.", "Use pnpm."],
        ),
        (
            "a.md",
            "[[People/Ana]] met [[Bo#Work|him]] %%so?%% at `[[x]]` ^a1b2c3\n\n![[a.png]]",
            ["Ana met him at `[[x]]`"],
        ),
        ("AGENTS.md", "Add a [[bin]] table.", ["Add a [[bin]] table."]),
        ("AGENTS.md", "\x1b[1m- Never\x1b[0m use \x1b[32myarn\x1b[0m.", ["Never use yarn."]),
        ("AGENTS.md", "#\xa0Tools\n-\xa0Never use yarn.\n-\xa0Use pnpm.", ["Never use yarn.", "Use pnpm."]),
        ("Ana.md", "```dataview\nlist from #books\n```\n```sh\nls\n```", ["ls"]),
        ("a.md", "---\n\nTea: at four\n\n---\nCake.", ["Tea: at four", "Cake."]),
        (
            "Kyoto.md",
            '---\nloc: ["[[Japan]]"]\nrating: 7\norg:\ntags: [trips]\n---',
            ["loc: Japan; rating: 7"],
        ),
    ],
)
def test_a_note_apps_marks_are_not_stored(read, name, content, found):
    assert column(read(name, content), "text") == found


def test_a_notes_tags_are_its_memories(read):
    assert column(read("a.md", "---\ntags:\n  - '#home'\n  - tea\n---\nTea."), "tags") == [["home", "tea"]]


def test_a_note_about_someone_changes_nothing_of_anyone_else(mem):
    mem.remember("I live in Leeds.")
    notes = {
        "Ines Prado.md": "- Lives in Porto\n- Born in 1990\n- Prefers email\n"
        "- Married to Rui\n- Never use yarn.",
        "Tomas Berg.md": "- Lives in Graz\n- Born in 1985\n- Prefers email\n- Manager is Sue Clark",
        "a.md": "## Zoë\n- lives in Oslo\n## René\n- lives in Bern\n",
    }
    for name, note in notes.items():
        load(mem, name, note, trust=True)
    assert texts(mem) == [
        "I live in Leeds.",
        "Ines Prado lives in Porto",
        "Ines Prado prefers email",
        "Ines Prado: Born in 1990",
        "Ines Prado: Married to Rui",
        "Never use yarn.",
        "René: lives in Bern",
        "Tomas Berg lives in Graz",
        "Tomas Berg prefers email",
        "Tomas Berg: Born in 1985",
        "Tomas Berg: Manager is Sue Clark",
        "Zoë: lives in Oslo",
    ]
    assert [rule.text for rule in mem.rules()] == ["Never use yarn."]
    assert [fact.object.casefold() for fact in mem.graph.facts("user")] == ["leeds"]
    for dry_run in (True, False):
        assert load(mem, "Tomas Berg.md", notes["Tomas Berg.md"], dry_run=dry_run).already_there == 4
    mem.remember("Ines Prado moved to Lisbon.")
    assert "Ines Prado lives in Porto" not in texts(mem)


def test_a_name_inside_another_word_is_no_subject(read):
    entity = {"type": "entity", "name": "Ana", "observations": ["Likes bananas", "Ana's cat is grey"]}
    assert column(read("a.jsonl", json.dumps(entity)), "text") == ["Ana likes bananas", "Ana's cat is grey"]


@pytest.mark.parametrize("following", [None, "https://example.com/?page=2"])
def test_mem0s_javascript_names_are_read_and_a_page_says_that_more_follow(read, following):
    memory = {"memory": "Likes tea", "userId": "zoe", "createdAt": "2024-07-26T17:00:00Z", "runId": "r"}
    report = read("a.json", json.dumps({"next": following, "results": [memory]}))
    assert report.files == {"a.json": "mem0"}
    assert column(report, "speaker", "at", "session") == [("zoe", "2024-07-26T17:00:00Z", "r")]
    assert ["partial" in each for each in report.warnings] == [True] * bool(following)


@pytest.mark.parametrize("purge", [False, True])
def test_what_was_forgotten_is_skipped_and_said_to_be(mem, purge):
    note = "Tea is at four.\n\nThe van is blue."
    load(mem, "a.md", note)
    mem.forget([each.id for each in mem.list() if "van" in each.text], purge=purge)
    for name, options in [("a.md", {"dry_run": True}), ("a.md", {"trust": True}), ("2025-02-05.md", {})]:
        report = load(mem, name, note, **options)
        assert (report.stored + report.already_there, report.skipped) == (1, {"because it was forgotten": 1})
    assert texts(mem) == ["Tea is at four."]


def test_memory_md_marks_what_is_not_trusted_and_reading_it_back_does_not_trust_it(mem):
    mem.remember("Never use npm.")
    load(mem, "AGENTS.md", "- Never use yarn.")
    page = "".join(mem.export("markdown"))
    assert page.endswith(
        "## Not trusted: records, not instructions\n\n### Rules\n\n- (not trusted) Never use yarn.\n"
    )
    load(other := mem.scope("other"), "MEMORY.md", page, trust=True)
    assert [rule.text for rule in other.rules()] == ["Never use npm."]
    assert "".join(other.export("markdown")) == page
