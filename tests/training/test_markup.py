"""The format of the examples that the reader's models are fitted on."""

from pathlib import Path

import pytest

from training import markup
from training.markup import Pair, read_pairs, read_stories

EXAMPLES = Path(markup.__file__).parent / "examples"


@pytest.fixture
def file(tmp_path):
    def write(*lines):
        (tmp_path / "examples.txt").write_text("\n".join(lines), "utf-8")
        return tmp_path / "examples.txt"

    return write


def test_marks_give_spans_labels_leads_links_and_referents(file):
    [[first, question, second]] = read_stories(
        file(
            "# A move",
            "U: hi, [f1 Nadia lives in Porto]",
            "A: Still?",
            "U: [f2>1 she{Nadia} moved to Graz] and [p {I} love it there]",
        )
    )
    assert (first.text, second.text) == ("hi, Nadia lives in Porto", "she moved to Graz and love it there")
    assert [(m.label, second.text[m.start : m.end], m.lead, m.links) for m in second.marked] == [
        ("fact", "she moved to Graz", "", {"1": "replaces"}),
        ("preference", "love it there", "I", {}),
    ]
    assert (second.referents, second.before) == ({(0, 3): "Nadia"}, [first, question])


def test_a_note_or_a_new_session_has_no_turns_before(file):
    [story] = read_stories(file("# Apart", "U: one", "N: two", "---", "U: three"))
    assert [turn.before for turn in story] == [[], [], []]


def test_brackets_and_line_breaks_can_be_escaped(file):
    [[turn]] = read_stories(file("# Code", r"U: argv\[1\]\n\{x\}"))
    assert (turn.text, turn.marked) == ("argv[1]\n{x}", [])


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("Hello", "starts with"),
        ("U: [z hello]", "bad mark"),
        ("U: [f one [f two]]", "bad mark"),
        ("U: [f hello", "not closed"),
        ("U: hello]", "closes no words"),
        ("U: [f2>1 I moved]", "missing"),
        ("U: [f1 one] [f1 two]", "repeats a number"),
        ("U: [f she{Nadia} moved]", "not in this turn"),
        ("U: [f {yes} sure]", "assistant's turn"),
    ],
)
def test_a_mistake_is_reported_with_its_line(file, line, problem):
    with pytest.raises(ValueError, match=f"examples.txt:2: .*{problem}"):
        read_stories(file("# Broken", line))


def test_a_pair_is_a_known_label_and_two_statements(file):
    assert read_pairs(file("# Moves", "replaces | In Porto. | In Graz.")) == [
        Pair("replaces", "In Porto.", "In Graz.")
    ]
    for line in ("moves | In Porto. | In Graz.", "replaces | In Porto."):
        with pytest.raises(ValueError, match=r"examples\.txt:1"):
            read_pairs(file(line))


@pytest.mark.parametrize(("folder", "read"), [("stories", read_stories), ("pairs", read_pairs)])
def test_every_example_file_parses(folder, read):
    paths = sorted(EXAMPLES.glob(f"{folder}/*.txt"))
    assert paths
    assert [path.name for path in paths if not read(path)] == []
