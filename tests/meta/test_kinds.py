import pytest
from meta.kinds import infer_type

from graph.language.models import Models


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("fact", "Ana lives in Lisbon."),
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
    ],
    ids=lambda value: value[:30],
)
def test_the_type_follows_from_the_wording(kind, text):
    assert infer_type(text, Models()) == kind


@pytest.mark.parametrize(
    "text",
    [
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
    ],
)
def test_small_talk_and_single_requests_are_neither_rules_nor_preferences(text):
    assert infer_type(text, Models()) == "fact"


@pytest.mark.parametrize(
    "text",
    [
        "Must be such a great feeling.",
        "Your kids must be thrilled.",
        "This must be the wrong file.",
        "The migration must be broken again.",
        "Something must be wrong with the cache.",
        "That trip must have cost a fortune.",
        "The job must have crashed.",
        "You must really like jazz.",
        "Sunscreen is an absolute must.",
    ],
)
def test_a_guess_is_no_rule(text):
    assert infer_type(text, Models()) != "constraint"


@pytest.mark.parametrize(
    "text",
    [
        "The build must be green.",
        "You must be polite.",
        "You must have approval before deploying.",
        "The cache must be cleared after each deploy.",
        "There must be a test for every fix.",
        "Backups must be running before a migration.",
        "A reply must be a single sentence.",
    ],
)
def test_a_demand_in_the_words_of_a_guess_is_a_rule(text):
    assert infer_type(text, Models()) == "constraint"


def test_a_plain_rule_is_recognised_without_the_parser(tmp_path):
    assert infer_type("Never share my address.", Models(spacy_model=str(tmp_path))) == "constraint"
