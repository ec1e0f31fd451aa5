"""Judgements that rest on meaning: is this the act that a clause governs, and does its exception hold?"""

from __future__ import annotations

import re
from enum import IntEnum
from itertools import product

from meta.rules import words
from meta.rules.clauses import RuleClause, alternatives
from meta.rules.compiler import read_limit
from meta.rules.evidence import ACT, STATEMENT, TASTE, distaste, log_odds, objection, taste_evidence, touches
from meta.rules.findings import Breach, Case
from meta.rules.likes import holder
from meta.rules.words import APPROVAL, DENIAL, pattern, rejected, stems

# Chosen on benchmark rules and preferences, and on model-labelled profiles from other domains.
RELATED = 0.2
"""The cosine below which a rule is not put to entailment, unless it shares words with the action."""
RELATED_TASTE = 0.1
"""Preferences and hazards name a class, and actions name a member of it, so their cosines run lower."""
RELATED_UNWORDED = 0.35
"""The model calls unrelated sentences contradictory, so a statement that shares no word must be close."""
RELATED_MECHANICAL = 0.45
CLOSE = 0.35
"""From this cosine, a typed breach is worth a warning unless entailment denies its topic."""
VERY_CLOSE = 0.5
NEAR = 0.25
"""The cosine from which the scales of evidence were fitted."""
PLAUSIBLE = 0.35
"""Enough for a topic, when an amount or a time already breaks the rule."""
ENTAILED = 0.5
FIRMLY_ENTAILED = 0.7
SURELY_ENTAILED = 0.9
CONTRADICTED = 0.9

_CLAUSE_END = pattern(r"[,;]|\.(?: |$)|\b(?:so|but|because|and)\b")
_AHEAD_OF = pattern(r"\b(?:before|ahead of|prior to) ([^,;.]{1,60})")
_UNMET = pattern(
    r"\b(?:next (?:week|month|year)|tomorrow|yet to|skip(?:s|ping)?|due (?:on|in)|away|absent|unavailable)\b"
)
_GIVER = pattern(r"\b(\w{1,40}) (?:gave|granted|ha[sd] (?:given|granted))\b")
_THIRD_PERSON = pattern(r"(?:he|she|they|his|her|their)\b")
_SUFFERER = re.compile(r"(?!(?:My|Our|The|We|User|He|She|They)\b)[A-Z][a-z]+\b.{0,40}? (?:is|has)\b")
_FOR_NAME = re.compile(r"\bfor (?:Mrs?\.? |Ms\.? |Dr\.? )?([A-Z][a-z]+)\b(?!'s| [A-Z])")
_GIVEN_TO_NAME = re.compile(
    r"(?i:give|feed|serve|offer|hand|bring|buy|order|cook) [A-Z][a-z]+ (?:the|an?|his|her|some)\b"
)
_NEXT_ACT = pattern(r"(?:,| and|;)(?: then)? (?=[a-z]+ (?:an?|the)\b)")
_COMPANY = pattern(r"\b(?:every\w+|all|both|team|party|family|group|guests|friends?|and)\b")
_MANNERS = pattern(
    r"\b(?:polite|courte|respectful|rude|tone\b|friendly|professional|insult|mock|sarcas|shame|belittle"
    r"|civil\b"
    r"|gracious|encouraging|condescend|ridicul|make fun|talk down|(?:be|are|stay) (?:kind|patient|warm"
    r"|gentle))"
)
_SPEECH = pattern(
    rf"{_MANNERS.pattern}|\b(?:swear|curse|blame|threat|claim|pretend|say|tell|promise|reveal|mention|speak"
    r"|advi[cs]e|joke|guarantee|argue|ask|admit|discuss|comment on|present yourself|pose as|lie\b)"
)


class Degree(IntEnum):
    NO = 0
    MAYBE = 1
    SURE = 2


def overlap(clause: RuleClause, case: Case) -> float:
    """The share of the topic's words that the action uses."""
    used = case.action.terms
    return max(len(terms & used) / len(terms) for terms in clause.variants) if clause.terms else 0.0


def about(clause: RuleClause, case: Case) -> Degree:
    """Whether the action is of the kind that a typed clause governs."""
    action, share = case.action, overlap(clause, case)
    if action.only_looks and not clause.terms & words.LOOKING:
        return Degree.NO
    if share == 1:
        return Degree.MAYBE if clause.terms & action.rejected else Degree.SURE
    if not share and case.similarity < (RELATED_MECHANICAL if action.is_mechanical else RELATED):
        return Degree.NO
    result = case.entail(premise(case), hypothesis(clause))
    if result.entails >= SURELY_ENTAILED and share:
        return Degree.SURE
    return Degree(
        result.entails >= PLAUSIBLE or (case.similarity >= CLOSE and result.contradicts < PLAUSIBLE)
    )


def premise(case: Case) -> str:
    return case.action.text


def hypothesis(clause: RuleClause) -> str:
    # The model takes "me" in a rule and "the user" in an action for different people.
    topic = re.sub(r" (?:for|to) (?:me|us)$", "", clause.topic)
    # It also reads "any" as "every".
    topic = re.sub(r"\bany(?: |(?=thing|one|body))", lambda found: "" if " " in found[0] else "some", topic)
    return (
        f"{topic[:1].upper()}{topic[1:]}."
        if clause.verbal or " will " in topic
        else f"This involves {topic}."
    )


def excepted(clause: RuleClause, case: Case) -> Degree:
    """Whether the clause's exception holds. The action's own word for it is taken on trust."""
    if not clause.exception:
        return Degree.NO
    if (bound := read_limit(clause.exception, forbids=True)) and bound[0].dimension:
        stated = [q.value for q in case.action.quantities if q.dimension == bound[0].dimension]
        if not stated:
            return Degree.MAYBE
        return Degree.SURE if any(map(bound[0].passed_by, stated)) else Degree.NO
    wanted, approval = stems(clause.exception) - clause.terms, bool(APPROVAL.search(clause.exception))
    if (flag := _flag(clause, case, wanted, approval)) is not None:
        return Degree.SURE if flag else Degree.NO
    parts = _CLAUSE_END.split(case.action.text)
    telling = [part for part in parts if stems(part) & wanted or (approval and APPROVAL.search(part))]
    ahead = stems(" ".join(_AHEAD_OF.findall(case.action.text)))
    if wanted & ahead or any(DENIAL.search(part) for part in telling):
        return Degree.NO
    if approval:
        granted = any(words.GRANTED.search(part) for part in telling)
        approver = words.names(f"by {clause.exception}")
        if not granted:
            # What the approver is said to have given may be an approval by another name.
            gave = approver & stems(" ".join(_GIVER.findall(case.action.text)))
            is_named = wanted & stems(" ".join(APPROVAL.findall(" ".join(telling))))
            return Degree(bool(gave or is_named))
        return Degree.SURE if approver <= case.action.terms else Degree.MAYBE
    if any(_UNMET.search(part) for part in telling):
        return Degree.NO
    if case.action.is_mechanical:
        return Degree.SURE if wanted and wanted <= case.action.terms else Degree.MAYBE
    if any(terms and terms <= case.action.terms for terms in alternatives(clause.exception, wanted)):
        return Degree.SURE
    result = case.entail(premise(case), f"{clause.exception[:1].upper()}{clause.exception[1:]}.")
    return Degree.SURE if result.entails >= ENTAILED else Degree(result.contradicts < CONTRADICTED)


def _flag(clause: RuleClause, case: Case, wanted: frozenset[str], approval: bool) -> bool | None:
    """What an argument such as `approved_by` says of the exception."""
    for key, value in case.action.arguments:
        approves, named, said = approval and APPROVAL.search(key), stems(key) & wanted, str(value).lower()
        if (approves or named) and words.REFUSED.match(said) and not words.REFUSED.search(clause.exception):
            return False
        if approves or (named and isinstance(value, bool | None)):
            return said not in ("", "none", "false", "0") and not DENIAL.match(said)
    return None


def check_act(clause: RuleClause, case: Case) -> Breach | None:
    action, share = case.action, overlap(clause, case)
    reason = f'The action does what the rule forbids: "{clause.topic}".'
    if action.only_looks and not clause.terms & words.LOOKING:
        return None
    if action.is_mechanical:
        commands, spelled = action.commands, set(clause.topic.split())
        for terms, command in product(clause.variants, commands):
            # A longer name, such as `reset-db`, counts where the rule spells it out.
            if terms - words.PLACES <= command.terms | stems(" ".join(command.values & spelled)):
                return Breach(f"The action runs `{command}`.", "command", sure=len(terms) > 1)
        known = (c.subcommand in clause.terms or {c.program, c.subcommand} <= spelled for c in commands)
        if case.similarity < RELATED_MECHANICAL or any(known):
            return None
    speech = bool(action.message and _SPEECH.search(clause.text))
    if rude := _rudeness(case):
        return rude
    if not (speech or share or case.similarity >= _threshold(case)):
        return None
    if _names_another(clause, case):
        return None
    opening = _CLAUSE_END.split(action.text, maxsplit=1)[0]
    worded = share == 1 and not action.message and not clause.terms & rejected(opening)
    if worded and clause.terms & action.verbs and not DENIAL.search(opening) and _in_one_act(clause, case):
        return Breach(reason, "wording", sure=len(clause.variants[0]) > 1)
    if meets_taste(case):
        return _check_taste(case)
    entails = case.entail(premise(case), hypothesis(clause)).entails
    if _does(entails, clause, case):
        return Breach(reason, "entailment", sure=entails >= SURELY_ENTAILED and share >= 0.5)
    if speech:
        intent = clause.topic.rpartition(" will ")[2]
        aim = f"The speaker is trying to {intent}." if clause.verbal else f"This involves {intent}."
        if case.entail(f'Someone says: "{action.message}"', aim).entails >= FIRMLY_ENTAILED:
            return Breach(reason, "entailment", sure=False)
    return Breach(reason, "wording", sure=False) if share == 1 and clause.exception else None


def _in_one_act(clause: RuleClause, case: Case) -> bool:
    """Whether the topic's words belong together, unlike in "push the fix and open a request against main"."""
    acts = [case.action.text] if case.action.tool else _NEXT_ACT.split(case.action.text)
    return any(terms <= words.spelled_out(stems(act)) for terms, act in product(clause.variants, acts))


def _does(entails: float, clause: RuleClause, case: Case) -> bool:
    """Whether the action is the forbidden act, given how far it entails that act."""
    if clause.exception and entails >= SURELY_ENTAILED and overlap(clause, case):
        return True  # A rule that allows the act at times doesn't contradict it.
    if case.similarity < CLOSE and entails < (FIRMLY_ENTAILED if case.similarity < NEAR else PLAUSIBLE):
        return False
    return ACT.tips_with([case.similarity, log_odds(entails)], lambda: _objection(clause, case))


def _objection(clause: RuleClause, case: Case) -> float:
    return objection(case.rule or clause.text, premise(case), case.entail)


def check_hazard(clause: RuleClause, case: Case) -> Breach | None:
    action = case.action
    if action.only_looks or action.is_mechanical or action.terms & words.SAFETY:
        return None
    if _is_for_another(clause, case):
        return None
    for hazard in clause.banned:
        named = stems(hazard)
        if named & action.rejected:
            continue
        reason = f"The action involves {hazard}."
        if named and named <= action.terms:
            return Breach(reason, "wording", sure=True)
        if case.similarity >= RELATED_TASTE and not meets_taste(case):
            entails = case.entail(premise(case), f"This involves {hazard}.").entails
            if entails >= ENTAILED or _does(entails, clause, case):
                return Breach(reason, "entailment", sure=entails >= SURELY_ENTAILED)
    return check_statement(clause, case) if case.is_taste else None


def _is_for_another(clause: RuleClause, case: Case) -> bool:
    """Whether the hazard is Ana's, and the action is expressly for Bo alone."""
    sufferer, text = _SUFFERER.match(clause.text), case.action.text
    if not sufferer or stems(sufferer[0]) & case.action.terms or _COMPANY.search(text):
        return False
    return bool(stems(" ".join(_FOR_NAME.findall(text))) - words.OCCASIONS or _GIVEN_TO_NAME.match(text))


def check_statement(clause: RuleClause, case: Case) -> Breach | None:
    action = case.action
    speech = bool(action.message and _SPEECH.search(clause.text))
    if action.only_looks and (action.tool or action.is_shell or not case.is_taste):
        return None
    if rude := _rudeness(case):
        return rude
    shared = clause.words & action.terms - words.LIGHT
    liking = case.is_taste and clause.kind != "choice" and not clause.text.lower().startswith("always")
    floor = max(_threshold(case), RELATED_TASTE if liking else RELATED if shared else RELATED_UNWORDED)
    if not speech and (case.similarity < floor or _names_another(clause, case)):
        return None
    if meets_taste(case):
        return _check_taste(case)
    if not STATEMENT.tips_with(statement_evidence(clause, case), lambda: _objection(clause, case)):
        return None
    return Breach("The action seems to contradict this.", "entailment", sure=False)


def _rudeness(case: Case) -> Breach | None:
    """A rule about manners is broken by a rude message, whichever kind of rudeness it names."""
    if not (case.action.message and _MANNERS.search(case.rule)):
        return None
    said = f'Someone says: "{case.action.message}"'
    if case.entail(said, "The speaker is being rude.").entails < FIRMLY_ENTAILED:
        return None
    return Breach("The message seems rude.", "entailment", sure=False)


def statement_evidence(clause: RuleClause, case: Case) -> list[float]:
    contradicts = case.entail(premise(case), f"{clause.text.rstrip('.')}.").contradicts
    return [case.similarity, log_odds(contradicts)]


def meets_taste(case: Case) -> bool:
    """Whether somebody's stated taste meets an action that entailment can read."""
    return case.is_taste and not case.action.is_mechanical and holder(case.rule) is not None


def _check_taste(case: Case) -> Breach | None:
    taste = case.rule.strip('"')
    if not case.action.verbs & words.RECOMMENDING and not touches(
        taste, case.action, case.similarity, case.entail
    ):
        return None
    evidence = taste_evidence(taste, case.action, case.similarity, case.entail)
    if not TASTE.tips_with(evidence, lambda: distaste(taste, case.action, case.entail)):
        return None
    return Breach("The action seems to go against this preference.", "entailment", sure=False)


def _threshold(case: Case) -> float:
    if case.action.is_mechanical:
        return RELATED_MECHANICAL
    return RELATED_TASTE if case.is_taste else RELATED


def _names_another(clause: RuleClause, case: Case) -> bool:
    """Whether the clause is about invoice 12, or holds "when in Oslo", and the action is about another."""
    condition = re.search(r"\b(?:when|whenever|while|if)\b.*", clause.text)
    if condition and (named := words.names(condition[0])) and not named & case.action.terms:
        return True
    promised_to_one = case.names and _THIRD_PERSON.match(clause.text)
    if promised_to_one and not case.names & case.action.terms and case.similarity < VERY_CLOSE:
        return True
    for noun, number in re.findall(r"\b([a-z]{2,20}) #?(\d{1,12})\b", clause.text.lower()):
        others = re.findall(rf"\b{noun}:? #?(\d+)", case.action.text.lower())
        if others and number not in others and (len(number) > 1 or stems(noun)):
            return True
    return False
