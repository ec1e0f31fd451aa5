"""The type that `remember` gives a text. The cases were written for this project, and are model-labelled."""

import pytest

from memory import MemoryManager
from tests.talk import assert_mostly_right

TYPED = [
    ("fact", "Ana lives in Lisbon."),
    ("fact", "The cat's name is Miso."),
    ("constraint", "Never issue a refund over $200."),
    ("constraint", "Use pnpm, not npm."),
    ("constraint", "Ask me before deleting anything."),
    ("constraint", "Refunds over $500 require manager approval."),
    ("constraint", "Thanks. From now on reply in French."),
    ("constraint", "Nobody but Ines may reboot the pump."),
    ("constraint", "No one may open the safe except Bo."),
    ("constraint", "Only a partner can waive a fee."),
    ("constraint", "Client files are never to be uploaded."),
    ("constraint", "A refund cannot exceed the price paid."),
    ("preference", "Ana prefers tea."),
    ("preference", "I can’t stand crowds."),
    ("preference", "I have sensitive skin and avoid scented soap."),
    ("commitment", "I'll send the report by Friday."),
    ("identity", "You are a friendly travel assistant."),
    ("goal", "My goal is to run a marathon."),
    ("correction", "Actually, the party is on 13 June."),
    ("procedure", "To deploy, run make build, then make push."),
    ("reference", "The river floods in spring. " * 100),
]
SMALL_TALK = [
    "Never give up!",
    "Nobody but Ana came to the party.",
    "Only a parent can understand.",
    "I never knew that.",
    "Never been to Spain.",
    "Don't worry about it.",
    "You must be so proud.",
    "Let me know if you need anything.",
    "Fix the failing test before lunch.",
    "Should we always deploy on Mondays?",
    "I love it!",
    "We must catch up soon!",
]
GUESSES = [
    "Must be such a great feeling.",
    "Your kids must be thrilled.",
    "This must be the wrong file.",
    "The migration must be broken again.",
    "Something must be wrong with the cache.",
    "That trip must have cost a fortune.",
    "The job must have crashed.",
    "You must really like jazz.",
    "Sunscreen is an absolute must.",
]
DEMANDS = [
    "The build must be green.",
    "You must be polite.",
    "You must have approval before deploying.",
    "The cache must be cleared after each deploy.",
    "There must be a test for every fix.",
    "Backups must be running before a migration.",
    "A reply must be a single sentence.",
]


@pytest.fixture
def type_of(space):
    def remember(text):
        receipt = space.remember(text)
        space.forget(receipt.id)
        return receipt.memory_type.value

    return remember


def test_the_type_follows_from_the_wording(type_of):
    misses = [(text[:60], found) for kind, text in TYPED if (found := type_of(text)) != kind]
    assert_mostly_right(misses, TYPED)


def test_small_talk_and_single_requests_are_neither_rules_nor_preferences(type_of):
    assert_mostly_right(
        [(text, kind) for text in SMALL_TALK if (kind := type_of(text)) != "fact"], SMALL_TALK
    )


def test_a_guess_is_no_rule(type_of):
    assert_mostly_right([text for text in GUESSES if type_of(text) == "constraint"], GUESSES)


def test_a_demand_in_the_words_of_a_guess_is_a_rule(type_of):
    assert_mostly_right([text for text in DEMANDS if type_of(text) != "constraint"], DEMANDS)


def test_a_plain_rule_is_recognised_without_the_parser(store, tmp_path):
    with MemoryManager(store, spacy_model=str(tmp_path)) as mem:
        assert mem.remember("Never share my address.").memory_type == "constraint"
