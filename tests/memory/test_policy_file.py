import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph.errors import InvalidInput
from memory.portability.plain_yaml import Block, dumped, loaded
from memory.portability.policy_file import PolicyFile
from memory.portability.policy_import import import_policies

PUSH = "Never run `git push --force`."
REFUND = {"tool": "issue_refund", "args": {"amount": 450, "country": "NO", "on": "2025-03-01"}}
RULE = "rules:\n  - text: No refunds.\n"


@pytest.fixture
def read(tmp_path):
    def call(content):
        path = tmp_path / "policies.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return PolicyFile.read(path)

    return call


@pytest.fixture
def load(read):
    return lambda mem, content: import_policies(mem.long_term, read(content))


def exported(mem):
    return PolicyFile.from_namespace(mem.long_term.namespace).as_yaml()


def outcomes(report):
    return [each.outcome for each in report.rules]


def test_every_kind_of_rule_survives_the_round_trip(mem, load, tmp_path):
    page = tmp_path / "AGENTS.md"
    page.write_text("# Rules\n\n- Write clear, readable code.\n- Never edit `vendor/`.\n")
    mem.import_files(page, trust=True)
    push = mem.remember(PUSH, memory_type="constraint", valid_until="2999-01-01")
    mem.update(push.id, policy={"breach": 'runs("git push --mirror")'}, authority="agent")
    mem.remember("I prefer aisle seats.", memory_type="preference", speaker="Zoë")
    mem.remember("I am allergic to peanuts.")
    mem.remember("Leave the lock file alone.", matcher={"path": "uv.lock"})
    example = REFUND | {"history": [REFUND | {"result": {"ok": "no"}}], "now": "2025-03-01T09:30Z"}
    for breach in ('tool == "issue_refund"\n  && size(history) > 0\n', 'tool == "issue_refund"'):
        twin = mem.remember("Refund once: no #repeats.", policy={"breach": breach, "blocks": [example]})
    mem.update(twin.id, watch=True)
    mem.correct(REFUND, twin.id, breaks=False)
    text, entries = exported(mem), mem.audit()

    assert set(outcomes(load(mem, text))) == {"unchanged"}
    assert (exported(mem), mem.audit()) == (text, entries)
    other = mem.scope("other")
    assert set(outcomes(load(other, text))) == {"added"}
    assert exported(other) == text
    assert set(outcomes(load(other, text))) == {"unchanged"}
    assert sorted((r.text, r.status) for r in other.rules()) == sorted(
        (r.text, r.status) for r in mem.rules()
    )


def test_a_generated_policy_becomes_a_persons_only_when_it_is_edited(mem, load):
    mem.remember(PUSH, memory_type="constraint")
    text = exported(mem)
    assert load(mem.scope("other"), text).rules[0].rule.policy.author == "local"
    edited = text.replace("breach: |-\n", 'breach: |-\n      runs("git push --mirror") ||\n')
    assert load(mem, edited).rules[0].rule.policy.author == "person"
    assert mem.check_coherence("git push --mirror").decision == "block"
    assert load(mem, text).rules[0].rule.policy.author == "local"
    with pytest.raises(InvalidInput, match="generated from its old words"):
        load(mem, text.replace("text: Never run", "text: Always run"))


def test_a_generated_policy_is_carried_to_a_store_that_would_write_another(mem, load):
    mem.declare_tools(
        [{"name": "issue_refund", "parameters": {"properties": {"amount": {"type": "number"}}}}]
    )
    mem.remember("Never issue a refund over $200.", memory_type="constraint")
    other = mem.scope("other")
    assert load(other, exported(mem)).rules[0].rule.policy == mem.rules()[0].policy
    assert other.check_coherence(REFUND).decision == "block"


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("{text: No pushes., breach: 'false', blocks: [git push]}", "blocks.0: it allows git push"),
        ("{text: The sky is blue., type: reference}", "would not be in force"),
    ],
)
def test_one_bad_rule_stops_the_whole_import(mem, load, last, cause):
    mem.remember("No refunds.", policy={"breach": 'tool == "issue_refund"'})
    before = exported(mem)
    with pytest.raises(InvalidInput, match=cause):
        load(mem, f"{RULE}    watch: true\n  - text: Never delete a branch.\n  - {last}\n")
    assert exported(mem) == before


def test_the_file_decides_for_its_own_rules_and_keeps_the_others(mem, load):
    rule = mem.remember("No refunds.", policy={"breach": 'tool == "issue_refund"'})
    kept = mem.remember(PUSH, policy={"breach": 'runs("git push --force")'})
    mem.correct(REFUND, rule.id, breaks=False)
    ended = "  - {text: No deploys., valid_until: 2001-01-01}\n"
    report = load(mem, f'{RULE}    type: preference\n    breach: tool == "issue_refund"\n{ended}')
    assert [(each.rule.id, each.changed) for each in report.rules] == [(rule.id, ["type", "corrections"])]
    assert [each.id for each in report.not_in_file] == [kept.id]
    assert "has ended" in report.warnings[0]
    assert mem.check_coherence(REFUND).decision == "warn"


def test_examples_are_tested_in_the_files_zone(read):
    rule = f"{RULE}    breach: now.getHours() == 9\n    blocks: [{{action: ls, now: 2025-03-01T00:30Z}}]\n"
    assert read(f"timezone: Asia/Tokyo\n{rule}").test().failures == []
    assert read(rule).test().failures


def test_values_mean_what_they_seem_to(read):
    args = "{a: no, on: 2025-03-01, zip: 01234, at: 12:30, n: 1e3, t: true, 7: null}"
    [rule] = read(f"{RULE}    watch: no\n    breach: 'true'\n    blocks: [{{tool: t, args: {args}}}]\n").rules
    wanted = {"a": "no", "on": "2025-03-01", "zip": "01234", "at": "12:30", "n": 1000, "t": True, "7": None}
    assert (rule.watch, rule.blocks[0].action["args"]) == (False, wanted)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(read, encoding):
    text = f'{RULE}    breach: |\n      tool == "café"\n      && true\n'
    assert read(text.replace("\n", "\r\n").encode(encoding)) == read(text)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("# nothing\n", "is empty"),
        ("- text: a\n", "list under `rules:`"),
        ("rules: [No refunds.]", "rule 1 has no `text:`"),
        (f"{RULE}---\n{RULE}", "2 YAML documents"),
        (f"{RULE}    text: b\n", "line 3: the key 'text' is given twice"),
        ("a: &a [x, x]\nb: &b [*a, *a]\nrules: *b\n", "line 1: anchors"),
        (f'{RULE}    breach: ! runs("ls")\n', "line 3: YAML takes a leading !"),
        ("rules:\n  - text: Never post in #general\n", "line 2: YAML takes # for a comment"),
        (f"{RULE}\tbreach: x\n", "Indent with spaces"),
        (f"{RULE}    breach:\xa0'true'\n", "line 3: .* no-break space"),
        (f"{RULE}\xa0   breach: 'true'\n", "line 3: .* no-break space"),
        ("rules:\n  - text:\xa0No refunds.\n", "line 2: .* no-break space"),
        ("rules:\n  -\u3000text: No refunds.\n", "line 2: .* ideographic space"),
        (f"{RULE}    block: [ls]\n", "line 2: rule 1: block: is not a known key"),
        (f"{RULE}    blocks: [ls]\n", "breach: is missing"),
        (f"{RULE}    breach: 'true'\n    blocks: [{{tool: t, arg: 1}}]\n", "line 2: rule 1: .*arg"),
        (f"{RULE}    breach: \0\n", "line 3: it has a control character"),
        (f"timezone: Mars\n{RULE}", "timezone: must be"),
        ("[" * 5000, "nested too deeply"),
        ("rules:\n  - text: Jamais de café après le dîner.\n".encode("cp1252"), "Save it as UTF-8"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_file_that_cant_be_read_names_the_cause(read, content, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(content)


@given(
    st.text()
    | st.text(" \n\t#!:-'\"\x85\xa0\u2028\ufeff01.e")
    | st.floats(allow_nan=False, allow_infinity=False)
)
def test_any_value_is_read_as_it_was_written(value):
    document = {"value": value, str(value): [Block(value)]}
    assert loaded(dumped(document).encode()) == document
