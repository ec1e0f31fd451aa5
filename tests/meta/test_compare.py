"""The structural comparison of two claims, with no store and no entailment."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph.language.models import Models
from meta.conflicts.compare import compare
from meta.conflicts.evidence import Grade
from meta.conflicts.reading.reader import read_claims


def grade(first, second, speakers=(None, None)):
    old, new = map(read_claims, Models().parse([first, second]), speakers)
    return max((compare(a, b).grade for a in old for b in new), default=Grade.OTHERS)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The retry count is 3.", "Bumped the retry count to 5."),
        ("Zoe reports to Malik.", "Zoe reports to Freya."),
        ("Our main supplier is Dunmore.", "Kestrel is our main supplier."),
        ("The shop accepts cash.", "The shop stopped accepting cash."),
        ("Bea studied chemistry.", "I misremembered: Bea studied physics."),
        ("I prefer tea to coffee.", "I prefer coffee to tea."),
        ("We use Jira for tickets.", "Linear has replaced Jira for tickets."),
        ("Dogs are allowed in the studio.", "Dogs are banned from the studio."),
        ("Never spend more than $50 without asking.", "Never spend more than $100 without asking."),
        ("Never push to main.", "From now on you may push to main."),
        ("Issue 88 is open.", "Issue 88 is closed."),
        ("The minimum order is 50 units.", "Minimum order's 20 units."),
        ("Students may use calculators in exams.", "Calculators are banned in exams."),
    ],
)
def test_a_new_value_an_ending_or_a_reversal_is_evidence_of_replacement(first, second):
    assert grade(first, second) >= Grade.ANNOUNCED


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I have a dog.", "I now have a cat."),
        ("The library supports Python 3.11.", "The library supports Python 3.12."),
        ("Never deploy on Fridays.", "Never deploy on Sundays."),
        ("Room A seats 12.", "Room B seats 30."),
        ("I live in Perth.", "My sister moved to Hobart."),
        ("Ana likes Bo.", "Bo doesn't like Ana."),
        ("The upload limit is 25 MB.", "We raised the download limit to 100 MB."),
        ("The shop opens at 9 on weekdays.", "The shop opens at 11 on Sundays."),
        ("I drink coffee.", "I don't drink coffee after 4pm."),
        ("Never call before 9am.", "Always call after 9am."),
        ("I live in Perth.", "I'm planning to move to Hobart."),
        ("I live in Perth.", "I used to live in Hobart."),
        ("Ed smokes.", "Ed is trying to quit smoking."),
        ("The film lasts 2 hours.", "The film lasts 120 minutes."),
        ("The meeting is at 3pm.", "The meeting is at 15:00."),
        ("The old boiler is in the cellar.", "The new boiler is in the loft."),
        ("I ran 5 km.", "I ran 8 km."),
        ("I joined a choir.", "I joined a gym."),
        ("Hey Jude was performed by The Beatles.", "Yesterday was performed by Boyz II Men."),
    ],
)
def test_other_subjects_scopes_wishes_and_events_are_cleared_without_entailment(first, second):
    assert grade(first, second) <= Grade.APART


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Never push to main.", "You can now push to main for hotfixes."),
        ("Never push to main.", "I pushed to main yesterday."),
        ("Never restart the server.", "The server has been restarted."),
        ("Always keep backups.", "We lost the backups."),
        ("Admins can delete users.", "Users can't delete admins."),
        ("Ed smokes.", "Ed never stopped smoking."),
        ("He lives in Rome.", "She lives in Milan."),
        ("The airline serves Oslo.", "The airline now serves Bergen."),
        ("I'm allergic to wasps.", "Turns out I'm allergic to nuts."),
        ("Ed smokes.", "Ed stopped drinking."),
    ],
)
def test_exceptions_additions_reports_and_pronouns_retire_nothing(first, second):
    assert grade(first, second) < Grade.ANNOUNCED


def test_i_stands_for_the_speaker():
    assert grade("I live in Perth.", "I live in Hobart.", ("Ana", "Bo")) is Grade.OTHERS
    assert grade("I live in Perth.", "Ana moved to Hobart.", ("Ana", "Bo")) >= Grade.LIKELY


PIECES = """I my Ana 's the a is was not no never moved replaced stopped renamed called to from with in
    of and , : ? . ( - 5 2020 10:30 May $ now actually wrong about instead rather than it up gave 数据 can"""
SOUP = st.lists(st.sampled_from(PIECES.split()), max_size=9).map(" ".join)


@given(SOUP, SOUP)
def test_any_run_of_words_can_be_compared(first, second):
    assert grade(first, second) in Grade
