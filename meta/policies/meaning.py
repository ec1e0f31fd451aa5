"""A policy's tests of what an action does and involves. Words that match decide, and else the judge."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from meta.actions import Action, programs, words
from meta.actions.action import short_name, spaced
from meta.actions.shell import Command
from meta.actions.words import spelled_out, stems
from meta.policies.commands import Options, meets
from meta.policies.history import Past
from meta.policies.situation import Question, Situation

MOST_NAMES = 8

_LISTED = re.compile(r"(?:[\w'-]+, ){0,5}[\w'-]+,? or (?:the |an? )?[\w'-]+")
_PLAIN_VERBS = words.LIGHT | stems("create add do submit process send")
"""A tool's name may have one of these beside an act's words, and still be that act."""


def variants(phrase: str) -> list[frozenset[str]]:
    """The stems of each act that a phrase covers: "drop or rename tables" covers two."""
    terms = stems(phrase) - words.LIGHT - words.PLACES or stems(phrase)
    found = [terms]
    for listed in _LISTED.findall(phrase)[:2]:
        options = [stems(one) & terms for one in re.split(",| or ", listed)]
        found = [each - stems(listed) | one for each in found for one in options if one] or found
    return [each for each in found if each]


def does(situation: Situation, act: str, options: Options | None = None) -> bool:
    """It does the act: by its tool, which `tools` may list, by its command, or by what the judge finds."""
    action, options = situation.action, options or {}
    if commands := [command for command in action.commands if command_does(command, act)]:
        given = (each for each in commands if not (options.get("lacking") and each.runs_a_task))
        found = next((command for command in given if meets(command, options)), None)
        return found is not None and situation.found("command", f"runs `{found}`")
    if options.get("lacking") or not _meets(situation, options):
        return False
    is_open = situation.trace.is_new_tool or not options.get("tools")
    if is_named(action, act, options.get("tools", ())) or (
        options.get("loosely") and is_open and _is_about(action, act)
    ):
        # One noun says too little of what may not be done to it.
        is_plain = options.get("loosely") or len(stems(act)) > 1 or is_named(action, act, ())
        return situation.found("wording", f'does "{act}"', sure=bool(is_plain or not options.get("with")))
    if options.get("with") and _tells_of(action, act):
        return situation.found("wording", f'does "{act}"', sure=False)
    may_be_it = situation.trace.is_new_tool or (not options.get("tools") and shares_a_word(action, act))
    may_be_it = may_be_it and not (action.only_looks or action.is_mechanical)
    is_found = may_be_it and situation.ask(Question(act))
    return is_found and situation.found("wording", f'seems to do "{act}"', sure=situation.trace.is_new_tool)


def is_named(action: Action, act: str, tools: Sequence[str]) -> bool:
    """Whether its tool is bound to the act, or its own words plainly say so."""
    if action.tool and {action.tool, short_name(action.tool)} & {*tools}:
        return True
    name = spaced(action.operation or short_name(action.tool))
    for terms in variants(act):
        if action.is_shell or (action.only_looks and not terms & words.LOOKING):
            continue
        if action.is_sentence:
            if terms <= action.terms and action.verbs & (terms | stems(act) & words.LIGHT):
                return True
        elif terms <= action.verbs:
            if stems(name) <= terms | _PLAIN_VERBS or stems(name.partition(" ")[0]) & terms:
                return True
        elif terms & action.verbs and terms <= action.verbs | spelled_out(stems(" ".join(action.names))):
            return True
    return False


def _is_about(action: Action, act: str) -> bool:
    """Its sentence or its tool's name has the act's words, and it doesn't only look, tell or undo."""
    is_aside = action.verbs & (words.LOOKING | words.SENDING | words.UNDOING) - words.LIGHT - stems(act)
    shown = action.terms if action.is_sentence else action.verbs
    return not is_aside and any(terms <= shown for terms in variants(act))


def _tells_of(action: Action, act: str) -> bool:
    """The act is to pass something on, and the call is a message that names that thing."""
    matters = (terms - words.SENDING for terms in variants(act) if terms & words.SENDING)
    is_message = bool(action.tool and action.verbs & words.SENDING)
    return is_message and any(matter and matter <= action.terms for matter in matters)


def shares_a_word(action: Action, act: str) -> bool:
    """Whether its tool's name has a telling word of the act."""
    return bool(action.tool and action.verbs & stems(act) - _PLAIN_VERBS)


def command_does(command: Command, act: str) -> bool:
    looks = command.subcommand in programs.READING_SUBCOMMANDS and command.subcommand not in act
    return not looks and any(
        terms & command.doing and terms <= command.doing | command.terms for terms in variants(act)
    )


def involves(situation: Situation, name: str) -> bool:
    """Its arguments name the thing, or something that the graph or an earlier result says is such."""
    action, terms = situation.action, stems(name) - words.PLACES or stems(name)
    given, named = _named_in(action)
    if terms and terms <= named:
        return situation.found("wording", f"involves {name}")
    for text in given:
        for known in situation.facts.names_in(text):
            if situation.facts.is_a(known, name):
                return situation.found("fact", f"involves {text if action.tool else known}, which is {name}")
    for past in results_about(situation):
        if terms and any(terms <= stems(_stated(*each)) for each in _fields(past.result)):
            return situation.found("history", f"follows a result of {past.tool} that says {name}")
    return False


def all_involved(situation: Situation) -> frozenset[str]:
    """`involves` is false for a name that has none of these stems."""
    facts, (given, named) = situation.facts, _named_in(situation.action)
    told = (each for text in given for known in facts.names_in(text) for each in facts.about(known))
    said = [f"{each.relation} {each.other} {each.statement}" for each in told]
    said += [_stated(*each) for past in results_about(situation) for each in _fields(past.result)]
    return named.union(*map(stems, said))


def has_members(situation: Situation, kind: str) -> bool:
    """Some fact says that something is of this kind, so the graph is taken to know which things are."""
    found = (told for name in {kind, kind.removesuffix("s")} for told in situation.facts.about(name))
    return any(not told.is_subject and told.relation == "be" for told in found)


def mentions(situation: Situation, phrase: str) -> bool:
    """It is a sentence that has these words."""
    action = situation.action
    found = action.is_sentence and bool(stems(phrase)) and stems(phrase) <= action.terms
    return found and situation.found("wording", f"mentions {phrase}")


def touches_on(situation: Situation, act: str) -> bool:
    """It runs a subcommand that is the act's verb, or edits a file that is named as its object."""
    action, (verb, _, rest) = situation.action, act.partition(" ")
    names = (stems(path.rpartition("/")[2].partition(".")[0]) for path, changed in action.paths if changed)
    is_its_file = not action.is_shell and any(name and name == stems(rest) for name in names)
    found = is_its_file or any(stems(each.subcommand) & stems(verb) - words.LIGHT for each in action.commands)
    return found and situation.found("wording", f'seems to do "{act}"', sure=False)


def judged(situation: Situation) -> bool:
    """The judge finds that it breaks the rule."""
    trace = situation.trace
    return situation.ask(Question(is_hinted=bool(trace.evidence) and not trace.open))


def plainly(situation: Situation) -> bool:
    """True of a call that changes something. A sentence may name a thing to set it aside, so it is judged."""
    action = situation.action
    return judged(situation) if action.is_sentence else not action.only_looks


def unsure(situation: Situation) -> bool:
    """Always true, and makes the breach a warning."""
    situation.trace.is_unsure = True
    return True


def background(situation: Situation, rule: str) -> list[str]:
    """What is known of the things that an action names, if it shares a word or a figure with the rule."""
    facts, action = situation.facts, situation.action
    given = [action.text[:400]] if action.is_sentence else action.names[:MOST_NAMES]
    names = dict.fromkeys(name for text in given for name in facts.names_in(text))
    said = [told.statement for name in names for told in facts.about(name) if told.statement not in rule]
    results = (past.result for past in results_about(situation))
    said += [", ".join(f"{spaced(k)}: {v}" for k, v in each.items())[:200] + "." for each in results]
    wanted = stems(rule) - words.LIGHT - action.terms
    has_figure = any(map(str.isdigit, rule))
    shared = {
        each: len(stems(each) & wanted) + (has_figure and any(map(str.isdigit, each))) / 2 for each in said
    }
    return sorted(filter(shared.__getitem__, shared), key=lambda each: -shared[each])[:2]


def results_about(situation: Situation) -> list[Past]:
    """Each tool's latest result for the same thing as the action, newest first."""
    action = situation.action
    if id(action) not in situation.results:
        found, own = dict[str, Past](), action.identifiers
        for past in reversed(situation.history.in_session() if action.names else ()):
            if past.ok and past.tool not in found and isinstance(past.result, dict):
                other = past.action.identifiers
                shared = own.keys() & other.keys()
                if shared and all(own[key] == other[key] for key in shared):
                    found[past.tool] = past
        situation.results[id(action)] = list(found.values())
    return situation.results[id(action)]


def _meets(situation: Situation, options: Options) -> bool:
    noted = len(situation.trace.evidence)
    reason = stems(str(situation.action.call.args.get("reason", ""))[:400])
    excuses = options.get("without", ())
    excused = any(involves(situation, name) or frozenset() < stems(name) <= reason for name in excuses)
    del situation.trace.evidence[noted:]
    wanted = options.get("with")
    return not excused and (not wanted or any(involves(situation, name) for name in wanted))


def _fields(result: dict[str, Any]) -> Iterator[tuple[str, object]]:
    return ((spaced(key), value) for key, value in result.items() if isinstance(value, str | bool))


def _stated(key: str, value: object) -> str:
    is_short = isinstance(value, str) and len(value.split()) <= 4
    return key if value is True else str(value) if is_short else ""


def _named_in(action: Action) -> tuple[list[str], frozenset[str]]:
    """The texts that may name things, and the stems that it names outright."""
    if action.is_sentence:
        return [action.text], action.terms
    flags = [key for key, value in action.arguments if value is True]
    named = spelled_out(stems(" ".join([*action.names, *flags])))
    return action.names, named.union(*(command.terms for command in action.commands))
