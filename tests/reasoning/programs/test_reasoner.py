import json

import dspy
import pytest

from memory import InvalidInput, ModelUnavailable, ProductionRLMMemory, RLMMemoryReasoner
from tests.servers.lm_server import Reply, answers, fields, number_of, shown

QUESTION = "Where does Ana's manager live?"
TWO_HOPS = answers("Tallinn", "Ana's manager", "Tallinn")
UNKNOWN = fields(answer="unknown", citations=[])


def test_one_call_answers_a_question_of_two_hops(office, lm_server):
    lm_server.script(TWO_HOPS)
    result = RLMMemoryReasoner(office, lm=lm_server.lm())(question=QUESTION, now="2025-07-01")
    first, second = result.evidence
    assert (result.answer, result.method) == ("Tallinn [1][2]", "reasoner")
    assert (first.text, second.text) == ("Ana's manager is Boris Keller.", "Boris Keller moved to Tallinn.")
    assert (first.id, "Boris Keller", second.id) in [
        (hop.source, hop.entity, hop.target) for hop in result.hops
    ]
    [prompt] = lm_server.prompts
    assert shown(prompt) == [
        "Today is Tuesday 2025-07-01. There is nothing more to find: make no query.",
        "[1] (2025-01-05/Sun) Ana's manager is Boris Keller.",
        "[2] (2025-01-10/Fri, ended 2025-06-02 by #5) Boris Keller lives in Lisbon.",
        "[3] (2025-02-01/Sat) Carla keeps bees.",
        "[4] (2025-03-01/Sat) The office printer is on the third floor.",
        "[5] (2025-06-02/Mon) Boris Keller moved to Tallinn.",
    ]


def test_a_model_that_asks_for_nothing_is_taken_through_the_question_in_steps(office, lm_server):
    lm_server.script(
        UNKNOWN,
        fields(steps=["Who is Ana's manager?", "Where does #1 live?"]),
        answers("Boris Keller", "Ana's manager"),
        TWO_HOPS,
    )
    result = RLMMemoryReasoner(office, lm=lm_server.lm(), prompt_characters=1)(question=QUESTION)
    assert (result.answer, len(shown(lm_server.prompts[0]))) == ("Tallinn [1][2]", 2)
    assert "Where does Boris Keller live?" in [hop.question for hop in result.hops]


def test_a_model_that_finds_the_prompt_too_long_is_shown_less(office, lm_server):
    too_long = Reply(status=400, error={"message": "Too long.", "code": "context_length_exceeded"})
    lm_server.script(too_long, answers("Boris Keller", "Ana's manager"))
    result = RLMMemoryReasoner(office, lm=lm_server.lm(), prompt_characters=500)(question="Who manages Ana?")
    assert (result.answer, [len(shown(each)) for each in lm_server.prompts]) == ("Boris Keller [1]", [6, 2])


def test_an_answer_may_rest_on_more_than_k_memories(office, lm_server):
    lm_server.script(fields(answer="2. Lisbon [2] and Tallinn [5].", citations=[2, 5, 1]))
    result = RLMMemoryReasoner(office, lm=lm_server.lm())(question="How many homes has Boris had?", k=1)
    assert (result.answer, len(result.evidence)) == ("2. Lisbon [1] and Tallinn.", 1)


def test_as_of_shows_the_model_what_was_true_then(office, lm_server):
    lm_server.script(answers("Lisbon", "Lisbon"))
    result = RLMMemoryReasoner(office, lm=lm_server.lm())(question=QUESTION, as_of="2025-03-01")
    assert result.answer == "Lisbon [1]"
    assert "Today is Saturday 2025-03-01" in lm_server.prompts[0]
    assert not [word for word in ("Tallinn", "2025-06-02") if word in lm_server.prompts[0]]


def test_marks_in_the_text_are_renumbered_to_match_the_evidence(office, lm_server):
    lm_server.script(
        lambda prompt: fields(answer=f"In Tallinn [{number_of('Tallinn', prompt)}].", citations=[])
    )
    result = RLMMemoryReasoner(office, lm=lm_server.lm())(question=QUESTION)
    assert result.answer == "In Tallinn [1]."
    assert [hit.text for hit in result.evidence] == ["Boris Keller moved to Tallinn."]


def test_a_model_that_finds_no_answer_gives_no_evidence(office, lm_server):
    lm_server.script(fields(answer="Unknown. Only her bees are told of.", citations=[3]))
    result = RLMMemoryReasoner(office, lm=lm_server.lm())(question="What is Carla's shoe size?")
    assert (result.answer, result.evidence) == ("Nothing in memory supports an answer.", [])


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Tallinn, I think.", "malformed"),
        (Reply(""), "malformed"),
        (Reply(fields(answer="Tallinn", citations=[1]), finish_reason="length"), "cut off"),
        (Reply(refusal="I can't help with that."), "refused"),
        (Reply("", finish_reason="content_filter"), "refused"),
        (Reply(status=401), "key"),
        (Reply(status=429), "rate-limited"),
        (Reply(status=500), "LMServerError"),
        (fields(answer="Tallinn", citations=[]), "cited no memory"),
        (fields(answer="Tallinn", citations=[99]), "not shown"),
        (fields(answer="Tallinn [0]", citations=[1]), "not shown"),
        (answers("Madrid", "Tallinn"), "do not support"),
        (answers("Tallinn", "Ana's manager"), "do not support"),
        (answers("Tallinn, since 1987", "Tallinn"), "do not support"),
    ],
)
def test_a_failure_gives_the_extractive_answer_and_says_why(office, lm_server, reply, reason):
    lm_server.script(reply)
    result = ProductionRLMMemory(office, lm=lm_server.lm())(question=QUESTION)
    assert result.method.startswith("extractive (fallback: ")
    assert reason in result.method
    assert result.answer == office.reason(QUESTION).text
    assert len(lm_server.requests) == 1


def test_the_reasoner_alone_raises_so_that_an_optimiser_learns_no_failure(office, lm_server):
    lm_server.script("Hello!")
    with pytest.raises(ModelUnavailable, match="malformed"):
        RLMMemoryReasoner(office, lm=lm_server.lm())(question=QUESTION)


def test_dspys_own_model_is_used_when_there_is_no_other(office, lm_server):
    lm_server.script(TWO_HOPS)
    reasoner = RLMMemoryReasoner(office)
    with pytest.raises(ModelUnavailable, match="no language model"):
        reasoner(question=QUESTION)
    with dspy.context(lm=lm_server.lm()):
        assert reasoner(question=QUESTION).method == "reasoner"


@pytest.mark.parametrize("arguments", [{"question": " "}, {"k": 0}, {"as_of": "soonish"}])
def test_bad_arguments_are_refused(office, arguments):
    with pytest.raises(InvalidInput):
        RLMMemoryReasoner(office)(**{"question": QUESTION} | arguments)


def test_a_program_needs_a_manager():
    with pytest.raises(InvalidInput, match="MemoryManager"):
        RLMMemoryReasoner("./store")


def test_an_optimised_reasoner_shares_the_store_and_survives_saving(office, lm_server, tmp_path):
    lm_server.script(TWO_HOPS)
    reasoner = RLMMemoryReasoner(office, lm=lm_server.lm())
    optimiser = dspy.BootstrapFewShot(lambda gold, result, trace=None: gold.place in result.answer)
    examples = [dspy.Example(question=QUESTION, place="Tallinn").with_inputs("question")]
    optimised = optimiser.compile(reasoner, trainset=examples)
    assert optimised.reader is reasoner.reader
    optimised.save(tmp_path / "reasoner.json")

    loaded = RLMMemoryReasoner(office, lm=lm_server.lm())
    loaded.load(tmp_path / "reasoner.json")
    lm_server.script(TWO_HOPS)
    assert loaded(question=QUESTION).answer == "Tallinn [1][2]"
    assert json.dumps(lm_server.requests[0]).count(QUESTION) == 2
    assert lm_server.url not in (tmp_path / "reasoner.json").read_text()


def test_a_program_saved_before_there_were_queries_keeps_what_it_learned(office, lm_server, tmp_path):
    old = RLMMemoryReasoner(office)
    old.conclude = dspy.Predict(old.look_up.signature.with_instructions("Think of maps."))
    old.conclude.demos = [
        {"memories": ["[1] Tom likes Oslo."], "question": "Where?", "answer": "Oslo", "citations": [1]}
    ]
    old.save(tmp_path / "old.json")
    program = ProductionRLMMemory(office, lm=lm_server.lm())
    program.adopt(tmp_path / "old.json")
    lm_server.script(TWO_HOPS)
    assert program(question=QUESTION).answer == "Tallinn [1][2]"
    sent = json.dumps(lm_server.requests[0])
    assert all(
        words in sent for words in ("Think of maps.", "Tom likes Oslo.", "Open with the answer", "reach(")
    )
