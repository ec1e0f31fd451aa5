import pytest

from memory import InvalidInput, MemoryManager

CHAIN = [
    "Ana Ferreira works at Brightco.",
    "Brightco was founded by Omar Haddad.",
    "Omar Haddad was born in Tromsø.",
]
FILMS = [
    "Glass Harbour\nGlass Harbour is a 1994 drama directed by Ines Valcourt.",
    "Night Orchard\nNight Orchard is a 2003 thriller directed by Tobias Renn.",
    "Ines Valcourt\nInes Valcourt (1941 to 2010) was a French stage designer and writer.",
    "Tobias Renn\nTobias Renn (born 1968) is an Austrian photographer and writer.",
]
LOOK_ALIKES = [
    *(f"The founder of {firm} was born in {town}." for firm, town in [("Vexa", "Graz"), ("Kolto", "Pune")]),
    *(f"{name} is an employer whose founder was born abroad." for name in ("Dunmore", "Halcyon", "Quill")),
    *(
        f"{name}\n{name} is a film whose director is older than its cast."
        for name in ("Salt Road", "Red Kite")
    ),
    "Marta Quill\nMarta Quill is an older film director.",
]
BIRTHPLACE = "Where was the founder of Ana Ferreira's employer born?"


def references(texts):
    return [{"text": text, "memory_type": "reference"} for text in texts]


def texts(answer):
    return [hit.text for hit in answer.evidence]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with MemoryManager(tmp_path_factory.mktemp("library")) as manager:
        manager.remember_many(references([*CHAIN, *FILMS, *LOOK_ALIKES]))
        yield manager


def test_a_chain_of_plain_sentences_is_followed_in_order(library):
    answer = library.reason(BIRTHPLACE, k=3)
    first, second, third = (hit.id for hit in answer.evidence)
    assert texts(answer) == CHAIN
    assert [(hop.source, hop.entity, hop.target) for hop in answer.hops] == [
        (None, "Ana Ferreira", first),
        (first, "Brightco", second),
        (second, "Omar Haddad", third),
    ]


def test_a_hop_says_what_it_looked_for_and_found(library):
    last = library.reason(BIRTHPLACE, k=3).hops[-1]
    assert "born" in last.question and "Ferreira" not in last.question
    assert last.relation == "born in"


def test_the_text_quotes_and_cites_the_chain_and_says_so(library):
    answer = library.reason(BIRTHPLACE)
    assert answer.method == "extractive"
    assert "no language model" in answer.text
    assert f"{CHAIN[2]} [3]" in answer.text
    assert "doesn't mention" not in answer.text


def test_a_comparison_follows_both_names(library):
    answer = library.reason("Which film has the older director, Glass Harbour or Night Orchard?", k=4)
    assert set(texts(answer)) == set(FILMS)


def test_with_hops_off_the_evidence_is_plain_recall(library):
    with MemoryManager(library.settings.store, max_hops=0) as flat:
        answer = flat.reason(BIRTHPLACE, k=3)
        assert texts(answer) == [hit.text for hit in flat.recall(BIRTHPLACE, 3, reinforce=False)]
    assert CHAIN[1] not in texts(answer)


@pytest.mark.parametrize("k", [1, 2, 7, 500])
def test_evidence_is_at_most_k_and_hops_stay_inside_it(library, k):
    answer = library.reason(BIRTHPLACE, k=k)
    ids = {hit.id for hit in answer.evidence}
    assert 0 < len(ids) == len(answer.evidence) <= k
    assert all(hop.target in ids and hop.source in {None, *ids} for hop in answer.hops)
    assert all(0 <= hit.score <= 1 for hit in answer.evidence)


@pytest.mark.parametrize(
    "question", ["How long should lentils simmer?", "Where was the spouse of Zebedee Crane born?", "?!"]
)
def test_a_question_that_nothing_supports_gets_no_evidence(library, question):
    answer = library.reason(question)
    assert (answer.text, answer.evidence, answer.hops) == ("Nothing in memory supports an answer.", [], [])


@pytest.fixture(scope="module")
def friends(library):
    manager = library.scope("friends")
    manager.remember_many(references(["Ana works at Brightco.", "Bo has a dog.", "Rita drives a Volvo."]))
    return manager


@pytest.mark.parametrize(
    ("question", "missing"),
    [("What is the name of Ana's dog?", "dog"), ("What is Rita's blood type?", "blood")],
)
def test_related_memories_are_not_offered_as_an_answer(friends, question, missing):
    answer = friends.reason(question)
    assert answer.evidence
    assert answer.text.splitlines()[0] == (
        f"Nothing in memory directly supports an answer. The evidence doesn't mention: {missing}."
    )


@pytest.mark.parametrize(
    ("question", "missing"), [("Where does Ana's brother work?", "brother"), ("Do Ana and Zed work?", "Zed")]
)
def test_the_part_of_a_question_that_has_no_support_is_named(friends, question, missing):
    text = friends.reason(question).text
    assert text.startswith("Quoted") and text.endswith(f"The evidence doesn't mention: {missing}.")


@pytest.mark.parametrize("question", ["What car does Rita have?", "Which pet does Bo have?", "Who is Ana?"])
def test_an_answer_in_other_words_is_not_doubted(friends, question):
    assert "doesn't mention" not in friends.reason(question).text


def test_a_memory_speaks_of_what_it_replaced(mem):
    mem.remember("Omar lives in Lisbon.", at="2024-01-01")
    mem.remember("Omar moved to Tallinn.", at="2024-06-01")
    assert mem.reason("Where does Omar live?").text == "Tallinn [1].\n2024-06-01: Omar moved to Tallinn. [1]"


def test_an_empty_namespace_supports_nothing(library):
    assert library.scope("empty").reason(BIRTHPLACE).evidence == []


def test_reasoning_reinforces_nothing(library):
    library.reason(BIRTHPLACE)
    library.synthesize("Brightco")
    with library.long_term.namespace.read() as view:
        assert view.index.usage == {}


@pytest.mark.parametrize(
    "arguments", [{"question": " "}, {"question": "x", "k": 0}, {"question": "x", "as_of": "?"}]
)
def test_bad_arguments_are_refused(library, arguments):
    with pytest.raises(InvalidInput):
        library.reason(**arguments)


def test_only_facts_that_hold_are_followed(mem):
    mem.remember_many(
        [
            {"text": CHAIN[0], "at": "2020-01-01", "valid_until": "2022-01-01", "memory_type": "reference"},
            {"text": "Ana Ferreira works at Vexa.", "at": "2022-01-01", "memory_type": "reference"},
            {"text": "Brightco is based in Oslo.", "at": "2019-01-01", "memory_type": "reference"},
            {"text": "Vexa is based in Graz.", "at": "2019-01-01", "memory_type": "reference"},
        ]
    )
    question = "Where is Ana Ferreira's employer based?"
    assert texts(mem.reason(question, k=2)) == ["Ana Ferreira works at Vexa.", "Vexa is based in Graz."]
    assert texts(mem.reason(question, k=2, as_of="2021-01-01")) == [CHAIN[0], "Brightco is based in Oslo."]


def test_a_chain_crosses_a_merged_name(mem):
    mem.remember_many(references([CHAIN[0], "Lumen Labs is based in Oslo.", "Vexa is based in Graz."]))
    mem.graph.merge("Brightco", "Lumen Labs")
    answer = mem.reason("Where is Ana Ferreira's employer based?", k=3)
    assert "Oslo" in answer.text and "Graz" not in answer.text


def test_a_chain_crosses_into_a_shared_namespace_and_no_other(store):
    with MemoryManager(store, shared_namespaces=["team"]) as mem:
        mem.remember_many(references(CHAIN[:1]))
        mem.scope("team").remember_many(references(CHAIN[1:]))
        mem.scope("other").remember_many(references(["Omar Haddad was born in Lima."]))
        answer = mem.reason(BIRTHPLACE)
    assert [(hit.namespace, hit.text) for hit in answer.evidence] == list(
        zip(["default", "team", "team"], CHAIN, strict=True)
    )


def test_a_speaker_counts_as_a_known_name(mem):
    mem.remember("We took the kayak out on the lake.", speaker="Priya", memory_type="episode")
    assert "Priya: We took the kayak" in mem.reason("What boat does Priya use?").text


def test_a_long_memory_is_quoted_by_its_telling_sentences(mem):
    filler = " ".join(f"Shelf {n} of the archive holds old ledgers." for n in range(80))
    telling = "It was Omar Haddad who founded Brightco."
    mem.remember_many(references([CHAIN[0], f"{filler} {telling} {filler}"]))
    answer = mem.reason("Who founded the firm where Ana Ferreira works?")
    assert telling in answer.text and len(answer.text) < 400
