"""The tools of the entity graph."""

from typing import Annotated, Literal

from pydantic import Field

from graph.definitions import Definition
from graph.records import Receipt
from graph.validation import JsonObject, Name, Note, Time
from memory.interfaces.mcp.arguments import SOURCE, AsOf, Few
from memory.interfaces.mcp.caller import authority, reader, writer
from memory.interfaces.mcp.results import Brief, Chains, Facts, Surroundings

Relation = Annotated[Name, Field(description='Such as "owns" or "depends on".')]
Subject = Annotated[Name | None, Field(description="The entity before the relation.")]
Object = Annotated[Name | None, Field(description="The entity after the relation.")]


def graph(
    entity: Annotated[Name | None, Field(description="A person, place, project or other name.")] = None,
    depth: Annotated[int, Field(ge=1, le=3, description="How many edges to follow.")] = 1,
    limit: Few = 15,
    as_of: AsOf = None,
) -> Surroundings:
    """See how an entity is related to others. With none, see the central ones and declared relations."""
    known = reader().graph
    if entity is None:
        part = known.central(limit, as_of=as_of)
        return Surroundings(entities=part.nodes, edges=part.edges, memories=[], relations=known.definitions())
    part = known.neighbours(entity, depth, as_of=as_of, limit=limit)
    memories = known.timeline(entity, as_of=as_of, limit=limit)
    return Surroundings(entities=part.nodes, edges=part.edges, memories=[Brief.of(each) for each in memories])


def facts(
    subject: Subject = None,
    relation: Annotated[Name | None, Field(description="In any wording: others that mean it count.")] = None,
    object: Object = None,
    limit: Few = 30,
    as_of: AsOf = None,
) -> Facts:
    """List the current facts that match, newest first. For "who owns billing?", give relation and object."""
    return Facts(facts=reader().graph.facts(subject, relation, object, as_of=as_of, limit=limit))


def reach(
    relation: Relation, subject: Subject = None, object: Object = None, limit: Few = 30, as_of: AsOf = None
) -> Chains:
    """Follow a relation as far as it goes, from a subject or else an object.

    For "what depends on Redis, directly or not?", give "depends on" and the object Redis.
    """
    found = reader().graph.reach(relation, subject=subject, object=object, as_of=as_of, limit=limit)
    return Chains(reached=found)


def relate(
    subject: Annotated[Name, Field(description="The entity before the relation.")],
    relation: Relation,
    object: Annotated[Name, Field(description="The entity after the relation.")],
    properties: Annotated[JsonObject | None, Field(description="Values to keep on the edge.")] = None,
    at: Annotated[Time | None, Field(description="When it became true, if not now (ISO 8601).")] = None,
) -> Receipt:
    """Store exactly this edge between two entities. Prefer a declared relation, which `graph` lists."""
    return writer().graph.relate(
        subject, relation, object, properties=properties, at=at, source=SOURCE, authority=authority()
    )


def set_kind(
    name: Annotated[Name, Field(description="The entity.")],
    kind: Annotated[Name, Field(description='Any kind, such as "service" or "customer".')],
) -> Receipt:
    """Say what kind of thing an entity is. A kind that the user set can't be changed."""
    return writer().graph.set_kind(name, kind, authority=authority())


def define_relation(
    relation: Relation,
    subject: Annotated[Name | None, Field(description="The kind of entity before it.")] = None,
    object: Annotated[Name | None, Field(description="The kind of entity after it.")] = None,
    one: Annotated[
        Literal["subject", "object", "both"] | None,
        Field(description='The end where a new entity replaces the old: "subject" for "owns".'),
    ] = None,
    description: Annotated[Note | None, Field(description="What it means.")] = None,
    same_as: Annotated[list[Name] | None, Field(description="Other wordings of it.")] = None,
    inverse: Annotated[list[Name] | None, Field(description="Wordings that run the other way.")] = None,
) -> Definition:
    """Declare a relation. It guides how what you store is read, and never retires what the user said."""
    return writer().graph.define(
        relation,
        subject=subject,
        object=object,
        one=one or False,
        description=description,
        same_as=same_as or (),
        inverse=inverse or (),
        authority=authority(),
    )


def undefine_relation(relation: Relation) -> Definition:
    """Remove a relation's definition, unless the user declared it. Its facts stay."""
    return writer().graph.undefine(relation, authority=authority())
