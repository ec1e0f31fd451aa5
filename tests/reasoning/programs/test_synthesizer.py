import re

from memory import MemoryManager, ProductionRLMMemory, RLMMemorySynthesizer
from tests.servers.lm_server import fields, number_of


def test_it_sees_what_was_replaced_and_says_what_changed(office, lm_server):
    def summary(prompt):
        old, new = number_of("Lisbon", prompt), number_of("Tallinn", prompt)
        return fields(summary=f"He is in Tallinn [{new}].", changes=[f"He left Lisbon in June 2025 [{old}]."])

    lm_server.script(summary)
    result = RLMMemorySynthesizer(office, lm=lm_server.lm())(topic="Boris Keller")
    new, old = result.evidence
    assert result.answer == "Now:\n- He is in Tallinn [1].\n\nChanged:\n- He left Lisbon in June 2025 [2]."
    assert [(hop.source, hop.target) for hop in result.hops] == [(old.id, new.id)]
    assert "true until 2025-06-02" in lm_server.prompts[0]


def test_what_has_ended_is_never_the_present_and_disputes_come_from_the_record(mem, lm_server):
    mem.remember("kiln-api depends on Redis, Kafka and Postgres.", at="2025-01-01")
    mem.remember("kiln-api no longer depends on Kafka.", at="2025-02-01")
    old = mem.remember("kiln-api runs in Dublin.", at="2025-01-02").id
    mem.resolve(keep=mem.remember("kiln-api moved to Frankfurt.", at="2025-03-01").id, retire=old)
    ines, tariq = "kiln-api's owner is Ines.", "kiln-api's owner is Tariq."
    mem.remember(ines, at="2025-01-03")
    mem.remember(tariq, at="2025-04-01", authority="agent")

    def summary(prompt):
        dublin, frankfurt = number_of("Dublin", prompt), number_of("Frankfurt", prompt)
        return fields(summary=f"It runs in Dublin [{dublin}]. It is in Frankfurt [{frankfurt}].", changes=[])

    lm_server.script(summary)
    assert RLMMemorySynthesizer(mem, lm=lm_server.lm())(topic="kiln-api").answer.splitlines() == [
        "Now:",
        "- It is in Frankfurt [1].",
        "",
        "Disputed:",
        f'- "{ines}" (2025-01-03) [2] against "{tariq}" (2025-04-01) [3]',
    ]
    assert "Redis and Postgres. kiln-api depends on Kafka. (ended 2025-02-01)" in lm_server.prompts[0]


def take_notes_or_sum_up(prompt):
    marks = "".join(re.findall(r"\[\d+\]", prompt))
    return fields(notes=f"2025 {marks}", summary=f"2025 {marks}", changes=[])


def test_more_than_fits_a_prompt_is_read_in_batches_and_still_cited(office, lm_server):
    lm_server.script(take_notes_or_sum_up)
    result = RLMMemorySynthesizer(office, lm=lm_server.lm(), prompt_characters=120)(topic="*")
    assert len(result.evidence) == 5
    assert len(lm_server.requests) > 2
    assert "printer" not in lm_server.prompts[0] + lm_server.prompts[-1]


def test_it_says_when_the_budget_could_not_read_everything(office, lm_server):
    lm_server.script(take_notes_or_sum_up)
    with MemoryManager(office.settings.store, lm=lm_server.lm(), lm_max_calls=4) as mem:
        result = RLMMemorySynthesizer(mem, prompt_characters=80)(topic="*")
    assert "Only the 2 most relevant memories were read" in result.answer
    assert len(lm_server.requests) <= 4


def test_an_empty_period_costs_no_call(office, lm_server):
    result = RLMMemorySynthesizer(office, lm=lm_server.lm())(topic="*", until="2020-01-01")
    assert (result.evidence, lm_server.requests) == ([], [])


def test_a_summary_with_no_citations_gives_way_to_the_extractive_one(office, lm_server):
    lm_server.script(fields(summary="He moved to Tallinn.", changes=[]))
    result = ProductionRLMMemory(office, lm=lm_server.lm()).synthesize("Boris Keller")
    assert result.method == "extractive (fallback: the language model cited no memory)"
    assert result.answer == office.synthesize("Boris Keller").text


def test_a_dispute_names_a_tools_side_and_loses_no_fact_to_a_side_that_is_absent(space, lm_server):
    space.remember("Ana plays the cello.", at="2023-01-01")
    space.remember("Ana lives in Lisbon.", at="2024-01-01")
    space.remember("Ana lives in Oslo.", at="2024-02-01", authority="tool")
    lm_server.script(fields(summary="She plays the cello [1].\nShe lives in Lisbon [2].", changes=[]))
    synthesizer = RLMMemorySynthesizer(space, lm=lm_server.lm())
    lisbon = 'Now:\n- She plays the cello [1].\n\nDisputed:\n- "Ana lives in Lisbon." (2024-01-01) [2]'
    oslo = '"Ana lives in Oslo." (2024-02-01, from a tool) [3]'
    assert synthesizer(topic="Ana").answer == f"{lisbon} against {oslo}"
    assert synthesizer(topic="Ana", until="2024-01-15").answer == lisbon
