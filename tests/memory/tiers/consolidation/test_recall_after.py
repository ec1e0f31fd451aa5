"""What consolidation copies takes no second place in recall or in a context."""


def test_a_turn_gives_its_place_to_another_hit_when_its_statement_ranks_better(mem, say, claims):
    turn = say(mem, "I live in Porto.")
    other = mem.remember("The ferry leaves at noon.").id
    [fact] = [claim.id for claim in claims(mem) if claim.derived_from]

    def found(k, **options):
        return [hit.id for hit in mem.recall("Where do I live?", k, reinforce=False, **options)]

    assert found(3) == [fact, turn, other]
    assert found(2) == [fact, other]
    assert found(2, min_score=mem.recall("Where do I live?", reinforce=False)[1].score - 0.01) == [fact, turn]
    assert found(1, memory_types=["episode"]) == [turn]


def test_a_turn_that_says_more_than_its_statement_keeps_its_place(mem, say):
    turn = say(mem, "I live in Porto. What a lot of rain there was on the way home from the station!")
    mem.remember("The ferry leaves at noon.")
    assert turn in [hit.id for hit in mem.recall("Where do I live?", 2)]


def test_a_summary_pushes_no_turn_out_of_recall_and_stays_out_of_the_context(mem, say, trip):
    for text in trip:
        say(mem, text)
    query = "the museum, the cousin, the quilts and the Volvo"
    [summary] = mem.consolidate().summaries
    assert mem.recall(query, 50, reinforce=False)[0].id == summary
    assert [hit.id != summary for hit in mem.recall(query, 4)] == [True] * 4
    assert [hit.id for hit in mem.recall(query, memory_types=["insight"])] == [summary]
    assert mem.context(query).count("Gulbenkian") == 1
    assert summary not in mem.context()


def test_an_insight_that_was_stored_directly_is_shown(mem):
    mem.remember("Refund requests peak after each price rise.", memory_type="insight")
    assert "price rise" in mem.context()
