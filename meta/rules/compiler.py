"""From a rule's words to clauses: split it, find what it forbids, then try each typed reading in turn."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from graph.language.passages import split_sentences
from meta.rules import forms
from meta.rules.clauses import AmountLimit, ClauseKind, CompiledRule, RuleClause
from meta.rules.paths import find_paths
from meta.rules.programs import PROGRAMS
from meta.rules.quantities import find_quantities
from meta.rules.rewording import reworded
from meta.rules.times import find_window
from meta.rules.words import CHANGING, LIGHT, LOOKING, TELLING, stems, tidy

MAX_CHARACTERS = 8_000
MAX_SENTENCE = 600
"""Longer text is left to entailment, which also bounds the work of the patterns."""


class RuleSentence(NamedTuple):
    """A sentence with its polarity and its exception taken out."""

    text: str
    body: str
    act: str
    forbids: bool
    verbal: bool
    exception: str

    def clause(self, kind: ClauseKind, **fields: Any) -> RuleClause:
        shared = {"text": self.text, "topic": self.act, "verbal": self.verbal, "exception": self.exception}
        return RuleClause(kind=kind, **shared | fields)


def compile_rule(text: str) -> CompiledRule:
    head = text[:MAX_CHARACTERS]
    clauses: list[RuleClause] = []
    for start, end in split_sentences(head):
        sentence = tidy(head[start:end]).strip('"').rstrip(".!")
        if len(sentence) > MAX_SENTENCE:
            clauses.append(RuleClause(kind="statement", text=sentence))
            continue
        for part in _parts(sentence):
            clauses.append(_clause(_read(part), head, clauses[-1] if clauses else None))
    return CompiledRule(clauses=_binding(clauses, tidy(head)))


def _parts(sentence: str) -> Iterator[str]:
    """Each thing that a sentence asks for, in plain form, with the subject that a later one leaves out."""
    first, *others = forms.JOINT.split(reworded(sentence))
    subject = forms.SUBJECT.match(first)
    if promise := forms.PROMISE.match(first):
        first = promise[0] + reworded(first[promise.end() :])
    yield from filter(None, (first if promise else reworded(first)).split("; "))
    amounts = find_quantities(first)
    for part in filter(None, others):
        if len(amounts) == 1:
            part = forms.THAT_AMOUNT.sub(rf"\1 {amounts[0].text}", part)
        if subject and forms.LACKS_SUBJECT.match(part):
            part = f"{subject[1]} {part}"
        elif subject and not forms.HAZARD.search(first) and (it := forms.OBJECT_PRONOUN.search(part)):
            part = part[: it.start()] + subject[1] + part[it.end() :]
        yield from filter(None, reworded(part).split("; "))


def _binding(clauses: list[RuleClause], rule: str) -> list[RuleClause]:
    """Leave out the clauses that only give another's reason, or refer back to it."""
    if len(clauses) == 1 and clauses[0].exception:
        return clauses
    if clauses and clauses[0].kind in ("statement", "hazard") and not rule.startswith("You"):
        clauses = [c for c in clauses if not (c.kind == "act" and forms.REFERS_BACK.search(c.topic))]
    if all(clause.kind == "statement" for clause in clauses):
        return [RuleClause(kind="statement", text=forms.REASON.sub("", forms.PROMISE.sub("", rule)))]
    return [
        clause
        for clause in clauses
        if clause.kind != "statement" or (len(stems(clause.text)) > 1 and forms.DIRECTIVE.search(clause.text))
    ]


def read_limit(text: str, *, forbids: bool) -> tuple[AmountLimit, str] | None:
    """The amounts that a text rules out, and the text without them."""
    for quantity in find_quantities(text):
        before, after = text[: quantity.start], text[quantity.end :]
        comparison = next(reversed(list(forms.COMPARISON.finditer(before))), None)
        if trailing := forms.TRAILING.match(after) or forms.CLOSING_BOUND.match(after):
            upper, inclusive = (bool(trailing[1]), True) if forbids else (not trailing[1], False)
            after = after[trailing.end() :]
        elif comparison and (comparison["cap"] or len(before) - comparison.end() < 8):
            named = bool(comparison["cap"] or comparison["floor"])
            upper = bool(comparison["cap"]) if named else bool(comparison["more"]) == forbids
            inclusive = False
            before = before[: comparison.start()] + before[comparison.end() :]
        else:
            continue
        limit = AmountLimit(
            value=quantity.value,
            dimension=quantity.dimension,
            nouns=sorted(quantity.nouns),
            per=quantity.per,
            text=quantity.text,
            upper=upper,
            inclusive=inclusive,
        )
        after = re.sub(r"^ ?(?:per|an?|each) \w+", "", after)
        return limit, tidy(f"{forms.LINKING.sub('', tidy(before))} {after}")
    return None


def _read(text: str) -> RuleSentence:
    body = forms.LEADING_EXCEPTION.sub(r"\2 \1", forms.PROMISE.sub("", text))
    if needs := forms.PREREQUISITE.match(body):
        act = needs[2] or needs[3]
        return RuleSentence(
            text, act, act, True, False, needs[1][0].lower() + needs[1][1:] if needs[1] else needs[4]
        )
    exception, conditional = "", False
    if found := forms.EXCEPTION.search(body):
        exception, conditional = found[2], found[1].lower().startswith("only")
        body = tidy(f"{body[: found.start()]} {body[found.end() :]}")
    if match := forms.FORBIDS.match(body):
        return RuleSentence(text, body, match["act"], True, bool(match["verbal"]), exception)
    if (match := forms.FORBIDS_SUBJECT.match(body)) and not forms.RELATIVE.search(match["subject"]):
        act = (
            f"{match['subject']} will {match['passive'] or ''}{match['act']}"
            if match["act"]
            else match["subject"]
        )
        return RuleSentence(text, body, act, True, False, exception)
    return RuleSentence(text, body, forms.ONLY.sub("", body).strip(), conditional, conditional, exception)


def _clause(reading: RuleSentence, rule: str, previous: RuleClause | None) -> RuleClause:
    typed = (
        _hazard(reading)
        or _command(reading)
        or _path(reading)
        or _quantity(reading)
        or _time(reading, previous)
        or _recipient(reading, rule)
        or _choice(reading)
    )
    if typed:
        return typed
    if (
        reading.forbids
        and stems(reading.act) - LIGHT
        and (reading.exception or not forms.HABIT.match(reading.text))
    ):
        return reading.clause("act", text=reading.body)
    return reading.clause("statement", text=reading.body)


def _hazard(reading: RuleSentence) -> RuleClause | None:
    match = forms.HAZARD.search(reading.body)
    if not match or reading.forbids or forms.NEGATIVE.search(reading.body[: match.start()]):
        return None
    hazard = match[1] or match[2]
    if not stems(hazard):
        return None
    return reading.clause("hazard", topic=hazard, banned=re.split(r",? (?:and|or) |, ", hazard))


def _command(reading: RuleSentence) -> RuleClause | None:
    if not reading.forbids:
        return None
    quoted = [span for span in re.findall(r"`([^`]+)`", reading.act) if find_paths(span) != [span]]
    if quoted:
        return reading.clause("command", banned=quoted, topic=reading.act.replace("`", ""))
    if means := forms.BY_COMMAND.search(reading.act):
        return reading.clause("command", banned=[means[1]], topic=means[1])
    words = reading.act.split() or [""]
    runs = words[0].lower() in ("run", "use", "execute", "call", "invoke", "running", "using")
    named = any(word in PROGRAMS for word in words[: 4 if runs else 1]) and (runs or not reading.verbal)
    if named or any(re.fullmatch(r"--?[a-zA-Z][\w-]*", word) for word in words):
        return reading.clause("command", banned=[" ".join(words[runs:])])
    return None


def _path(reading: RuleSentence) -> RuleClause | None:
    paths = find_paths(reading.body)
    rest = reading.body
    for path in paths:
        rest = rest.replace(path, " ")
    words = stems(rest)
    frozen = re.search(r"read-only|read only|immutable|frozen|off[- ]limits|\balone\b|untouched", rest)
    inside = bool(
        re.search(r"\boutside\b", rest) if reading.forbids else forms.ONLY.search(rest) and not frozen
    )
    barred = "limit" in words and not words & CHANGING
    may_read = re.search(
        r"read.only|reading (?:\w+ )?is (?:fine|ok|allowed)|(?:may|can) (?:still )?read", rest
    )
    reads = bool(barred or words & (LOOKING | stems("open access print cat"))) and not may_read
    about_files = frozen or ((reading.forbids or inside) and (reads or words & CHANGING))
    if not paths or not about_files or words & stems("endpoint route api url"):
        return None
    commits = words & CHANGING == stems("commit") and not (reads or frozen or inside)
    return reading.clause("path", banned=paths, reads=reads, inside=inside, commits=commits)


def _quantity(reading: RuleSentence) -> RuleClause | None:
    if reading.body.lower().startswith(("no more than", "no less than", "no fewer than")):
        found = read_limit(reading.body, forbids=False)
    elif reading.forbids or forms.NEGATIVE.search(reading.body):
        found = read_limit(reading.act, forbids=True)
    elif _sets_threshold(reading.body) and (found := read_limit(reading.act, forbids=True)):
        *others, thing = forms.COMPARISON.split(reading.body)[0].split() or [""]
        return reading.clause(
            "quantity", limit=found[0], topic=" ".join([*others[1:], thing]), exception=found[1]
        )
    else:
        found = read_limit(reading.act, forbids=False)
    return reading.clause("quantity", limit=found[0], topic=found[1]) if found else None


def _sets_threshold(text: str) -> bool:
    """Whether it reads like "Escalate claims over $200", which doesn't ask that claims be over $200."""
    comparison = forms.COMPARISON.search(text)
    return bool(comparison and comparison["more"] and not forms.STATE.search(text[: comparison.start()]))


def _time(reading: RuleSentence, previous: RuleClause | None) -> RuleClause | None:
    if previous and previous.window and reading.forbids and reading.act.endswith(" then"):
        topic = reading.act.removesuffix(" then")
        return reading.clause("time", window=previous.window, inside=previous.inside, topic=topic)
    if not (found := find_window(reading.act)):
        return None
    window, topic = found
    if forms.KEPT_FREE.search(topic):
        return reading.clause("time", window=window, topic="")
    if (closed := forms.UNAVAILABLE.search(topic)) and not reading.forbids:
        return reading.clause("time", window=window, topic=topic[: closed.start()].strip())
    if not (reading.forbids or forms.CONFINES.search(reading.body)):
        return None
    inside = not reading.forbids or bool(re.search(r"\b(?:outside|except)\b", reading.act))
    window = window.replace(either=window.either and not inside)
    if not stems(topic) and previous:
        return reading.clause(
            "time", window=window, inside=inside, topic=previous.topic, verbal=previous.verbal
        )
    verbal = reading.verbal or reading.body.lower().startswith("only")
    return reading.clause("time", window=window, inside=inside, topic=topic, verbal=verbal)


def _recipient(reading: RuleSentence, rule: str) -> RuleClause | None:
    if told := forms.NOT_TOLD.match(reading.body):
        topic, who = told["topic"] or told["topic2"], told["who"] or told["who2"]
        return reading.clause("recipient", topic=topic, banned=_people(who))
    only = forms.ONLY_TO.match(
        reading.act if reading.forbids else forms.ONLY_VERB.sub(r"\1 only \2", reading.body)
    )
    if not only:
        return None
    verbs = TELLING | stems("go")
    words = (only["topic"] or only["topic2"]).split()
    if not any(stems(word) & verbs or word == "go" for word in words):
        return None
    kept = [
        word
        for word in words
        if not stems(word) & verbs and word not in ("may", "can", "must", "be", "is", "are", "go")
    ]
    who = only["who"] or only["who2"]
    return reading.clause(
        "recipient", topic=" ".join(kept), allowed=forms.DOMAIN.findall(rule) or _people(who)
    )


def _people(text: str) -> list[str]:
    return [name for name in re.split(r",? (?:and|or) |, ", text) if name]


def _choice(reading: RuleSentence) -> RuleClause | None:
    match = None if reading.forbids else forms.CHOICE.match(reading.body)
    wanted = match and forms.WANTED.match(match["wanted"])
    if not match or not wanted:
        return None
    # "I learn with pictures rather than words" compares two classes, whose members go by other names.
    if reading.body.startswith("I ") and wanted[1].islower() and wanted[1] not in PROGRAMS:
        return None
    return reading.clause(
        "choice", topic=match["wanted"], allowed=[wanted[1]], banned=_people(match["banned"])
    )
