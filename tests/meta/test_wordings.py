"""Which of two sentences stay current. The cases were written for this project, and are model-labelled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.talk import assert_mostly_right

CHANGES = [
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
    ("Never squash commits.", "Always squash commits."),
    ("Issue 88 is open.", "Issue 88 is closed."),
    ("The minimum order is 50 units.", "Minimum order's 20 units."),
    ("Students may use calculators in exams.", "Calculators are banned in exams."),
    ("The database is MySQL.", "The database is Postgres."),
    ("The bakery opens at 7am.", "The bakery's opening time is 6:30."),
    ("Bronwen coaches the under-12 team.", "The under-12 team's coach is Mattias now."),
    ("The museum admits dogs.", "Dogs are no longer let into the museum."),
    ("Omar's phone number is 555-0110.", "Omar's phone number is 555-0163."),
    ("Ines's course is law.", "Ines changed her course to history."),
    ("The fence is green.", "We painted the fence white."),
    ("The parcel weighs 20 kg.", "The parcel weighs 19.5 kilos now."),
]
UNRELATED = [
    ("I have a dog.", "I now have a cat."),
    ("The library supports Python 3.11.", "The library supports Python 3.12."),
    ("Room A seats 12.", "Room B seats 30."),
    ("I live in Perth.", "My sister moved to Hobart."),
    ("Ana likes Bo.", "Bo doesn't like Ana."),
    ("The upload limit is 25 MB.", "We raised the download limit to 100 MB."),
    ("The shop opens at 9 on weekdays.", "The shop opens at 11 on Sundays."),
    ("I drink coffee.", "I don't drink coffee after 4pm."),
    ("I live in Perth.", "I'm planning to move to Hobart."),
    ("I live in Perth.", "I used to live in Hobart."),
    ("Ed smokes.", "Ed is trying to quit smoking."),
    ("The film lasts 2 hours.", "The film lasts 120 minutes."),
    ("The meeting is at 3pm.", "The meeting is at 15:00."),
    ("The old boiler is in the cellar.", "The new boiler is in the loft."),
    ("I ran 5 km.", "I ran 8 km."),
    ("I joined a choir.", "I joined a gym."),
    ("Hey Jude was performed by The Beatles.", "Yesterday was performed by Boyz II Men."),
]
ADDITIONS = [
    ("Admins can delete users.", "Users can't delete admins."),
    ("Ed smokes.", "Ed never stopped smoking."),
    ("He lives in Rome.", "She lives in Milan."),
    ("The airline serves Oslo.", "The airline now serves Bergen."),
    ("I'm allergic to wasps.", "Turns out I'm allergic to nuts."),
    ("Ed smokes.", "Ed stopped drinking."),
    ("The database is SQL.", "The database is Postgres."),
    ("The meeting is in Berlin.", "The meeting is in the Hilton."),
    ("Our main database is SQL.", "Our main database is Postgres."),
    ("Ana's location is Spain.", "Ana's location is Madrid."),
    ("Imke works at Mowbray Rail.", "Imke moved to Utrecht."),
    ("I visit my aunt.", "My aunt no longer visits me."),
    ("The café sells soup.", "The café sells bagels."),
    ("Tariq speaks Urdu.", "Tariq speaks Welsh."),
    ("The van is white.", "The van is insured."),
    ("I play the cello.", "I also play the oboe."),
]
RULES_THAT_STAND = [
    ("Never deploy on Fridays.", "Never deploy on Sundays."),
    ("Never call before 9am.", "Always call after 9am."),
    ("Never push to main.", "You can now push to main for hotfixes."),
    ("Never push to main.", "I pushed to main yesterday."),
    ("Never restart the server.", "The server has been restarted."),
    ("Always keep backups.", "We lost the backups."),
    ("Never wire more than $8,000 at once.", "Don't waive any fee greater than $300."),
    ("No shifts longer than 9 hours.", "Buses only, unless the trip is longer than 4 hours."),
]


@pytest.fixture
def second_of(space):
    """Remember two texts in an empty namespace, and give the receipt of the second."""

    def remember(first, second):
        stored = space.remember(first)
        receipt = space.remember(second)
        space.forget([stored.id, receipt.id])
        return receipt

    return remember


def test_a_new_value_an_ending_or_a_reversal_replaces(second_of):
    assert_mostly_right([pair for pair in CHANGES if not second_of(*pair).superseded], CHANGES)


def test_other_subjects_scopes_wishes_and_events_neither_replace_nor_conflict(second_of):
    receipts = {pair: second_of(*pair) for pair in UNRELATED}
    assert_mostly_right(
        [pair for pair, each in receipts.items() if each.superseded or each.conflicts], UNRELATED
    )


def test_additions_narrower_names_and_pronouns_retire_nothing(second_of):
    assert_mostly_right([pair for pair in ADDITIONS if second_of(*pair).superseded], ADDITIONS)


def test_no_report_exception_or_other_rule_lifts_a_rule(second_of):
    assert [pair for pair in RULES_THAT_STAND if second_of(*pair).superseded] == []


def test_i_stands_for_the_speaker(space):
    perth = space.remember("I live in Perth.", speaker="Ana")
    other = space.remember("I live in Hobart.", speaker="Bo")
    assert (other.superseded, other.conflicts) == ([], [])
    assert space.remember("Ana moved to Hobart.", speaker="Bo").superseded == [perth.id]


PIECES = """I my Ana 's the a is was not no never moved replaced stopped renamed called to from with in
    of and , : ? . ( - 5 2020 10:30 May $ now actually wrong about instead rather than it up gave 数据 can"""
SOUP = st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=9).map(" ".join)


@settings(max_examples=20)
@given(SOUP, SOUP)
def test_any_run_of_words_can_be_compared(second_of, first, second):
    assert second_of(first, second).warnings == []
