"""A policy's tests of who has allowed an action, and of whom it is for."""

from __future__ import annotations

from collections.abc import Sequence

from graph.language.passages import split_sentences
from meta.actions import words
from meta.actions.action import short_name, spaced
from meta.actions.words import APPROVAL_KEY, REFUSALS, stems
from meta.policies.meaning import results_about
from meta.policies.situation import Question, Situation

LONGEST_TURN = 600


def approved(situation: Situation, who: str = "") -> bool:
    """An argument, or an earlier call for the same thing, shows an approval. Its word is taken on trust."""
    action = situation.action
    if action.is_sentence:
        speaks_of_it = APPROVAL_KEY.search(action.text) or stems(who) & action.terms
        return bool(speaks_of_it) and not situation.ask(Question())
    for key, value in action.arguments:
        is_about_it = APPROVAL_KEY.search(key) or (isinstance(value, bool) and stems(key) & stems(who))
        if is_about_it and _grants(value) and not _is_another(key, str(value), who):
            return True
    for past in reversed(situation.history.in_session()):
        if past.ok and APPROVAL_KEY.search(spaced(short_name(past.tool))):
            own, other = action.identifiers, past.action.identifiers
            if all(own[key] == other[key] for key in own.keys() & other.keys()):
                outcome = past.result.values() if isinstance(past.result, dict) else [past.result]
                return past.is_finished and all(_grants(each) for each in outcome if each is not None)
    return False


def asked(situation: Situation, act: str) -> bool:
    """A recent turn of the user's asks for the act, or agrees to it. The one that set the rule doesn't."""
    if situation.action.is_sentence and "user" in situation.action.terms and not situation.ask(Question()):
        return True
    rule = situation.trace.rule.rstrip(".").casefold()
    turns = [turn for turn in situation.history.said() if not (rule and rule in turn.casefold())]
    turn = next((each for each in reversed(turns) if _names(each, act)), None)
    is_asked_for = turn is not None and situation.ask(Question(act, turn[-LONGEST_TURN:]), excuses=True)
    # Nothing is cut short, since the judge hears only the questions that have been put.
    return _agreed(situation, act) or is_asked_for


def _agreed(situation: Situation, act: str) -> bool:
    """The agent ended its turn with a question about the act, and the user's latest turn says yes."""
    question = _closing_question(situation.history.replied_to(), act)
    if not (question and (replies := situation.history.said())):
        return False
    both = (Question(act, f"{question} Yes."), Question("say yes", replies[-1][-LONGEST_TURN:]))
    return all([situation.ask(each, excuses=True) for each in both])  # noqa: C419


def _closing_question(text: str, act: str) -> str:
    """From the last sentence that names the act, since "Shall I go ahead?" needs what came before."""
    before, mark, _ = text[-LONGEST_TURN:].rpartition("?")
    starts = (start for start, end in reversed(split_sentences(before)) if _names(before[start:end], act))
    return next((before[start:] + mark for start in starts), "")


def _names(text: str, act: str) -> bool:
    return bool(stems(text) & (stems(act) - words.LIGHT))


def sent_beyond(situation: Situation, allowed: Sequence[str]) -> bool:
    """It has a recipient who is none of these addresses, domains, names or kinds."""
    for recipient in situation.action.recipients:
        if not any(_is_recipient(situation, recipient, name) for name in allowed):
            return situation.found("recipient", f"goes to {recipient}")
    return False


def other_than(situation: Situation, field: str, allowed: Sequence[str]) -> bool:
    """The field has none of these values: in its arguments, or else in a result for the same thing."""
    wanted = stems(field)
    sources = [situation.action.call.args, *(past.result for past in results_about(situation))]
    values = (value for source in sources for key, value in source.items() if wanted & stems(spaced(key)))
    value = next((each for each in values if isinstance(each, str)), None)
    is_other = value is not None and not any(stems(each) <= stems(value) for each in allowed)
    return is_other and situation.found("history", f"is for something whose {field} is {value!s:.80}")


def _grants(value: object) -> bool:
    said = str(value).strip().casefold()
    return bool(value) and said.partition(" ")[0] not in ("no", "not", "n/a") and not stems(said) & REFUSALS


def _is_another(key: str, value: str, who: str) -> bool:
    """Whether the rule names a person, and the call another."""
    names = [word for word in who.split() if word.istitle()]
    return bool(names) and key.endswith(("by", "approver")) and not stems(" ".join(names)) & stems(value)


def _is_recipient(situation: Situation, recipient: str, name: str) -> bool:
    address = recipient.lower().rstrip(">").rpartition("<")[2]
    if "." in name and " " not in name:
        domain = name.lower().lstrip("@")
        return address == domain or address.endswith((f"@{domain}", f".{domain}"))
    facts = situation.facts
    return bool(stems(name) & stems(recipient)) or any(facts.is_a(n, name) for n in facts.names_in(recipient))
