import pytest

from memory import ModelUnavailable
from reasoning.programs.citations import renumbered, require_answer_support, require_support

SOURCES = ["Ana paid $1,200 for a piano in Porto."]


@pytest.mark.parametrize(
    "text", ["Porto", "Yes.", "No", "2", "She paid 1200 dollars [7].", "Pianos, in Porto"]
)
def test_a_text_that_keeps_to_its_sources_passes(text):
    assert require_support(text, "What did Ana buy?", SOURCES) is None


@pytest.mark.parametrize("text", ["Braga", "A piano, in Braga.", "A piano for $1,300.", "a violin"])
def test_an_invented_name_figure_or_answer_is_refused(text):
    with pytest.raises(ModelUnavailable):
        require_support(text, "What did Ana buy?", SOURCES)


def check_answer(text):
    shown = ["Ana Lima lives in Braga."]
    return require_answer_support(text, "What did Ana buy?", SOURCES, shown, years=[2024, 2025])


@pytest.mark.parametrize(
    "text",
    [
        "2024-12-27. That was the Friday before she told of it, in January.",
        "3 in total. There were three purchases.",
        "Ana Lima. She bought it.",
        "A piano [1]. Its buyer lives in Braga.",
        "No, nothing else.",
    ],
)
def test_an_answer_may_work_out_a_date_or_a_count_and_spell_out_a_name(text):
    assert check_answer(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "1987-05-01. She bought a piano.",
        "Braga. She bought a piano there.",
        "A piano, in Braga.",
        "A violin. She paid for it in Porto.",
        "A piano. She bought it from Rui.",
        "$1,300. She paid it for a piano.",
    ],
)
def test_true_support_does_not_excuse_an_invented_answer(text):
    with pytest.raises(ModelUnavailable):
        check_answer(text)


def test_a_mark_with_no_place_is_dropped():
    assert renumbered("A [7], B [2] and C [2, 7].", {7: 1}) == "A [1], B and C [1]."


def test_marks_are_renumbered_and_missing_ones_added():
    assert renumbered("A [7, 2]. B [2].", {7: 1, 2: 2, 5: 3}) == "A [1][2]. B [2]. [3]"
