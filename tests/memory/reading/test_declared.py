"""How claims are read and what they end, with declared relations and without."""

import pytest

from memory import Policy


def links(mem, relation=None, **options):
    return {
        (each.subject, each.object)
        for each in mem.graph.facts(relation=relation, **options)
        if not each.negated
    }


def tell(mem, *texts, **options):
    return [mem.remember(text, **options) for text in texts]


@pytest.fixture
def team(space):
    space.graph.define("owns", subject="person", object="service", one=True)
    space.graph.define("reports to", subject="person", object="person", one=True)
    space.graph.define("depends on", subject="service")
    return space


def test_a_list_of_three_gives_three_edges(space):
    tell(space, "checkout-api depends on ledger-service, auth-service and fraud-scorer.")
    assert {end for _, end in links(space, "depends on")} == {
        "ledger-service",
        "auth-service",
        "fraud-scorer",
    }


def test_a_first_name_is_linked_to_its_one_bearer_and_with_two_to_neither(space):
    tell(space, "Nadia Karim is our CTO.", "Ben Osei runs Payments and reports to Nadia.")
    assert links(space, "reports to") == {("Ben Osei", "Nadia Karim")}
    tell(space, "Nadia Petrova is a designer.")
    assert links(space, "reports to") == {("Ben Osei", "Nadia")}


def test_a_relation_that_was_read_is_found_in_any_form(space):
    tell(space, "Priya Nair owns billing-api.")
    for wording in ("own", "owns", "owned", "owning"):
        assert links(space, wording) == {("Priya Nair", "billing-api")}
    assert links(space, "is owned by") == {("billing-api", "Priya Nair")}


def test_two_relations_of_one_subject_do_not_conflict(space):
    space.graph.relate("billing", "DEPENDS_ON", "mysql")
    space.graph.relate("billing", "WRITTEN_IN", "Python")
    assert (space.conflicts(), len(space.graph.facts("billing"))) == ([], 2)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tile-server calls Mapbox.", "route-planner no longer depends on tile-server."),
        ("Greta Holm manages the Malmo warehouse.", "Greta Holm reports to Idris Bello."),
        ("Oakline Foods and Pinegate Toys are supplied from Derby.", "They'll be supplied from Swansea."),
    ],
)
def test_news_of_another_subject_or_relation_ends_nothing(space, old, new):
    receipt = tell(space, old, new)[1]
    assert receipt.superseded + receipt.partly_superseded + receipt.conflicts == []


def test_a_plan_is_changed_in_the_present_tense(space):
    old, new = tell(
        space, "The Spring Gala will be held at Marlow Hall.", "The Spring Gala moves to Fenwick House."
    )
    assert new.superseded == [old.id]


def test_claims_take_the_declared_name_and_direction_and_type_their_ends(team):
    tell(team, "billing-api belongs to Omar Haddad.", "Lena Fischer manages Omar.")
    stored = {(each.subject, each.relation, each.object) for each in team.graph.facts()}
    assert stored == {("Omar Haddad", "owns", "billing-api"), ("Omar Haddad", "reports to", "Lena Fischer")}
    assert team.graph.entity("billing-api").kind == "service"


def test_a_new_owner_replaces_the_old_however_it_is_worded_and_an_owner_keeps_the_rest(team):
    tell(team, "Priya Nair owns billing-api and invoice-worker.", "Priya looks after mail-relay.")
    tell(team, "Omar Haddad is responsible for billing-api.")
    kept = {("Priya Nair", "invoice-worker"), ("Priya Nair", "mail-relay")}
    assert links(team, "owns") == {("Omar Haddad", "billing-api"), *kept}
    assert team.conflicts() == []


def test_one_link_of_a_statement_ends_and_its_other_link_holds(team):
    tell(team, "search-api is run by Tom Weller, who reports to Priya Nair.", "Tom reports to Lena Fischer.")
    assert links(team, "reports to") == {("Tom Weller", "Lena Fischer")}
    assert team.graph.facts("Tom", object="search-api")


def test_time_decides_which_single_value_holds(team):
    team.graph.relate("Bo", "owns", "cart", at="2024-06-01")
    team.graph.relate("cart", "is owned by", "Ana", at="2024-01-01")
    assert links(team, "owns") == {("Bo", "cart")}
    assert links(team, "owns", as_of="2024-02-01") == {("Ana", "cart")}


def test_a_past_or_rumoured_owner_does_not_replace_the_present_one(team):
    _, past = tell(team, "Omar owns billing-api.", "Tom owned billing-api.")
    assert (links(team, "owns"), team.conflicts()) == ({("Omar", "billing-api")}, [])
    assert ("Tom", "billing-api") in links(team, "owns", include_history=True)
    assert past.id in [hit.id for hit in team.recall("Tom")]
    assert team.remember("Maybe Lena owns billing-api.").superseded == []


def test_two_past_values_are_in_dispute(team):
    old, new = tell(team, "Omar owned billing-api.", "Tom owned billing-api.")
    assert (new.conflicts, len(links(team, "owns"))) == ([old.id], 2)


def test_a_tools_present_value_does_not_end_the_users_past_one(team):
    team.remember("Omar owns billing-api.", authority="tool")
    team.remember("Tom owned billing-api.")
    assert ("Tom", "billing-api") in links(team, "owns")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Ana owns cart-api.", "Bo will own cart-api from next March."),
        ("Ana owns cart-api.", "Ana didn't own cart-api last year."),
        ("Sam Ito reports to Tess Berg.", "Sam Ito reports bugs to Wes Orr."),
        ("Lou Park lives in Leeds.", "Lou Park lives in a small flat."),
    ],
)
def test_what_only_looks_like_a_new_value_ends_nothing(team, old, new):
    team.graph.define("lives in", subject="person", object="place", one=True)
    receipt = tell(team, old, new)[1]
    assert receipt.superseded + receipt.partly_superseded == []


def test_a_label_of_a_name_and_a_declared_role_gives_an_edge(team):
    tell(team, "Priya owns search-index.", "search-index owner: Lena", "search-index language: Rust")
    assert links(team, "owns") == {("Lena", "search-index")}
    assert team.graph.entity("search-index").kind == "service"


def test_a_definition_does_not_let_a_breach_lift_a_rule(space):
    space.graph.define("deploys to", one="object")
    space.remember("billing-api deploys to Frankfurt.", memory_type="constraint")
    assert space.remember("billing-api is deploying to Virginia right now.").superseded == []


def test_without_one_a_new_value_stands_beside_the_old_until_a_text_ends_it(team):
    tell(
        team,
        "billing-api depends on Postgres.",
        "billing-api now relies on Kafka.",
        "billing-api needs Redis.",
    )
    tell(team, "billing-api doesn't need Kafka any more.")
    assert {each.entity.name for each in team.graph.reach("depends on", subject="billing-api")} == {
        "Postgres",
        "Redis",
    }
    assert team.conflicts() == []


@pytest.mark.parametrize("authority", ["agent", "tool"])
def test_a_lower_authoritys_definition_neither_rewords_nor_retires_the_users_facts(space, authority):
    space.graph.define("has", one="both", same_as=["keeps", "visits"], authority=authority)
    space.graph.relate("Ana", "keeps", "bees")
    space.graph.relate("Ana", "visits", "Oslo")
    assert space.graph.relate("Ana", "has", "Rex", authority=authority).superseded == []
    assert {each.relation for each in space.graph.facts("Ana")} == {"keeps", "visits", "has"}


def test_an_agents_new_value_only_disputes_the_users(team):
    old = team.graph.relate("Ana", "owns", "cart")
    new = team.graph.relate("Bo", "owns", "cart", authority="agent")
    assert (new.superseded, new.conflicts) == ([], [old.id])


def test_a_definition_reaches_earlier_claims(space):
    old, _ = tell(space, "Priya Nair owns billing-api.", "Tom Weller looks after search-api.")
    space.graph.define("owns", object="service", one=True)
    assert space.graph.relate("Omar", "owns", "billing-api").superseded == [old.id]
    space.reindex()
    assert {each.relation for each in space.graph.facts()} == {"owns"}


def test_a_policy_sees_a_kind_that_was_set_and_a_declared_wording(team):
    team.graph.set_kind("Redis", "datastore")
    team.graph.relate("Redis", "is owned by", "Ana")
    breach = 'is_a(args.name, "datastore") && "Ana" in related(args.name, "is owned by")'
    team.remember("Never drop Ana's datastores.", policy=Policy(breach=breach))
    verdicts = [team.check_coherence({"tool": "drop", "args": {"name": name}}) for name in ("Redis", "cart")]
    assert [each.decision for each in verdicts] == ["block", "allow"]
