"""Declared relations guide a reading: its claims take their names and directions, and type their ends."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from graph.analysis import ALIAS, DISTINCT, Analysis, Claim, GivenKind, Mention
from graph.definitions import Definition, declared
from graph.language.extraction import speaker_entity
from graph.language.models import Models
from graph.language.names import entity_key, is_personal
from graph.reading.notation import COMPOUND, LABEL_END, is_proper
from graph.records import Memory
from graph.relations import stated_relation
from graph.senses import by_meaning

PERSON = "person"
Mentions = Mapping[str, Mention]


def guided(models: Models, definitions: Sequence[Definition], memory: Memory, analysis: Analysis) -> Analysis:
    """A relation that was stated outright is matched by its form and by declaration, and never by meaning."""
    definitions = [each for each in definitions if each.governs(memory.authority)]
    if not (definitions and any(each.object for each in analysis.claims)):
        return analysis
    is_stated = stated_relation(memory) is not None
    mentions = {each.key: each for each in analysis.mentions}
    labelled = {} if is_stated else dict(_labelled(analysis.claims, mentions))
    mentions = {name.key: name for _, name in labelled.values()} | mentions
    read = [*analysis.claims, *(claim for claim, _ in labelled.values())]
    wordings = sorted({each.relation for each in read if each.object} - {ALIAS, DISTINCT})
    named = {each: [found] for each in wordings if (found := declared(definitions, each))}
    matches = named | by_meaning(models, [] if is_stated else sorted({*wordings} - {*named}), definitions)
    claims: dict[tuple[object, ...], Claim] = {}
    kinds = list(analysis.kinds)
    for claim in analysis.claims:
        link = labelled[claim][0] if claim in labelled else claim
        options = [
            ((_turned(link) if is_turned else link)._replace(relation=definition.relation), definition)
            for definition, is_turned in (matches.get(link.relation, []) if link.object else [])
        ]
        if any(each.one for _, each in options) and (whole := _with_object(claim, analysis.claims, mentions)):
            claim, options = whole, []
        fitting = [] if is_stated else _fitting(options, mentions)
        if chosen := fitting or (options if link.relation in named else []):
            claim, definition = chosen[0]
            kinds += _kinds(claim, definition, mentions, speaker_entity(memory.speaker).key)
        claims.setdefault((*claim[:6], claim.text), claim)
    ends = {key for each in claims.values() for key in (each.subject, each.object)}
    added = [name for name in mentions.values() if name.key in ends and name not in analysis.mentions]
    return replace(
        analysis,
        mentions=(*analysis.mentions, *added),
        claims=tuple(claims.values()),
        kinds=tuple(dict.fromkeys(kinds)),
    )


def _labelled(claims: Sequence[Claim], mentions: Mentions) -> Iterator[tuple[Claim, tuple[Claim, Mention]]]:
    """The parse takes the label of "search-index owner: Lena" for one name. It may be a name and a role."""
    for claim in (each for each in claims if each.relation == "have" and each.subject in mentions):
        label = mentions[claim.subject].name
        name, _, role = label.partition(" ")
        if role and COMPOUND.fullmatch(name) and LABEL_END.match(claim.text.partition(label)[2]):
            head = Mention(entity_key(name), name, "concept")
            yield claim, (claim._replace(subject=head.key, relation=role.lower()), head)


def _with_object(claim: Claim, claims: Sequence[Claim], mentions: Mentions) -> Claim | None:
    """One who "reports bugs to" Wes doesn't report to him, so the verb's own object joins the relation."""
    verb, _, rest = claim.relation.partition(" ")
    for each in claims if rest else ():
        is_own = (each.subject, each.relation, each.text) == (claim.subject, verb, claim.text)
        if is_own and each.object in mentions and not is_proper(mentions[each.object]):
            rest = rest.removeprefix(f"{each.object} ")  # `reindex` guides some claims again
            return claim._replace(relation=f"{verb} {each.object} {rest}")
    return None


def _fitting(
    options: Sequence[tuple[Claim, Definition]], mentions: Mentions
) -> list[tuple[Claim, Definition]]:
    """Those that put no thing where a person belongs: a service that "moved to" a host doesn't live there.

    "Ana manages Bo" and "Ana manages billing" are two relations, so one that expects each person comes first.
    And "lead" runs one way in "Ana leads billing" and the other in "billing lead: Ana".
    """
    found = []
    for claim, definition in options:
        if all(map(_may_be_a_person, _people(claim, definition, mentions))):
            found.append((claim, definition))
        elif all(each.kind == PERSON for each in _people(_turned(claim), definition, mentions)):
            found.append((_turned(claim), definition))

    def doubt(option: tuple[Claim, Definition]) -> int:
        return sum([-1 if each.kind == PERSON else 1 for each in _people(option[0], option[1], mentions)])

    return sorted(found, key=doubt)


def _turned(claim: Claim) -> Claim:
    return claim._replace(subject=claim.object, object=claim.subject)


def _ends(claim: Claim, definition: Definition, mentions: Mentions) -> list[tuple[Mention, str]]:
    ends = ((claim.subject, definition.subject), (claim.object, definition.object))
    return [(mentions[key], kind) for key, kind in ends if kind and key in mentions]


def _people(claim: Claim, definition: Definition, mentions: Mentions) -> list[Mention]:
    """The entities that stand where a person is expected."""
    return [mention for mention, kind in _ends(claim, definition, mentions) if kind == PERSON]


def _may_be_a_person(mention: Mention) -> bool:
    return mention.kind == PERSON or not (mention.kind == "technical" or mention.name.islower())


def _kinds(claim: Claim, definition: Definition, mentions: Mentions, speaker: str) -> Iterator[GivenKind]:
    """A team that owns something is no person, and the speaker or a full name's bearer is nothing else."""
    for mention, kind in _ends(claim, definition, mentions):
        if kind == PERSON:
            is_possible = is_personal(mention.key) and mention.kind != "technical"
        else:
            is_possible = mention.key != speaker and not (mention.kind == PERSON and " " in mention.key)
        if is_possible:
            yield GivenKind(mention.key, kind)
