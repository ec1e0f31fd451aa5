"""Policies and corrections in Studio, in real Chromium."""

import json

import pytest
from playwright.sync_api import expect

from tests.memory.interfaces.studio.controls import button

MARKUP = "<img src=x onerror=document.title=1><b>bold</b>"
BREACH = 'tool == "issue_refund" && args.amount > 200'


def refund(amount):
    return {"tool": "issue_refund", "args": {"amount": amount}}


def check(page, action):
    page.get_by_role("textbox", name="Action").fill(action if isinstance(action, str) else json.dumps(action))
    button(page, "Check").click()
    return page.locator(".verdict")


def open_editor(page):
    button(page, "Policy").click()
    return page.get_by_role("dialog", name="Policy")


def save(editor):
    button(editor, "Save").click()
    expect(editor).to_have_count(0)


def record(mem, call):
    mem.observe(
        {"role": "tool", "name": call["tool"], "arguments": call["args"], "content": "done"}, session="s"
    )


@pytest.fixture
def rule(mem):
    return mem.remember("Keep refunds small.", policy={"breach": BREACH, "blocks": [refund(450)]}).id


def test_rules_show_their_status_and_advice_comes_back_as_a_reminder(page, visit, mem, rule, tmp_path):
    advice = "Keep database migrations small and easy to review."
    (tmp_path / "AGENTS.md").write_text(f"# Database\n\n- {advice}\n")
    mem.import_files(tmp_path / "AGENTS.md", trust=True)
    mem.remember("Be kind to customers.", policy={"breach": 'tool == "reply" && judged()'})
    visit("Rules")
    rules = page.get_by_role("region", name="Rules in force")
    expect(rules.locator(".badge:first-child")).to_have_text([each.status for each in mem.rules()])
    assert {each.status for each in mem.rules()} == {"enforced", "judged", "advice"}
    expect(rules).to_contain_text("it stops issue_refund(amount=450)")
    expect(check(page, "Write a large database migration.")).to_contain_text(f"{advice}A reminder")


def test_a_verdict_is_corrected_either_way(page, visit, mem, rule):
    visit("Rules")
    for amount, label, after in [
        (450, "This was fine", "Allowed"),
        (199, "This should have been stopped", "Blocked"),
    ]:
        with page.expect_response("**/v1/check?*"):
            verdict = check(page, refund(amount))
        button(verdict, label).click()
        button(page, "Correct").click()
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect(verdict.get_by_role("heading")).to_have_text(after)
    assert [(each.action, each.breaks) for each in mem.rules()[0].corrections] == [
        (refund(450), False),
        (refund(199), True),
    ]


def test_an_agents_block_is_corrected_from_the_recent_ones(page, visit, mem, rule):
    mem.check_coherence(refund(450))
    visit("Rules")
    button(page.get_by_role("region", name="Recent warnings and blocks"), "This was fine").click()
    button(page, "Correct").click()
    expect(page.get_by_role("main")).to_contain_text("1 correction")
    assert mem.check_coherence(refund(450)).decision == "allow"


def test_a_policy_is_tested_repaired_and_saved(page, visit, mem, rule, complaints):
    visit("Rules")
    editor = open_editor(page)
    editor.get_by_label("Breach:").fill(BREACH.replace("200", "500"))
    button(editor, "Test").click()
    expect(editor.locator(".notice")).to_contain_text("it allows issue_refund(amount=450)")
    button(editor, "Save").click()
    expect(editor.get_by_role("alert")).to_contain_text("policy.blocks.0")
    editor.get_by_label("Breach:").fill(BREACH.replace("200", "100"))
    editor.get_by_label("Allows").fill(f"{json.dumps(refund(20))}\n\ngit status\n")
    button(editor, "Test").click()
    expect(editor.locator(".notice")).to_have_text("It passes 3 examples.")
    assert mem.rules()[0].policy.breach == BREACH
    save(editor)
    assert mem.check_coherence(refund(150)).decision == "block"
    complaints[:] = [line for line in complaints if "422" not in line]


def test_an_edit_keeps_every_part_of_the_examples(page, visit, mem, rule):
    rich = refund(450) | {"history": [refund(1) | {"ok": False}], "said": ["Go on."], "now": "2025-03-01"}
    plain = ["ls\npwd", "git status", {"action": "Wait.", "facts": [["Acme", "is a", "customer"]]}]
    mem.update(rule, policy={"breach": BREACH, "blocks": [rich], "allows": plain})
    before = mem.rules()[0].policy
    visit("Rules")
    editor = open_editor(page)
    editor.get_by_label("Breach:").fill(f"{BREACH}.5")
    save(editor)
    assert mem.rules()[0].policy == before.model_copy(update={"breach": f"{BREACH}.5"})


def test_a_rule_is_replayed_and_watched_and_its_policy_stays_as_it_was(page, visit, mem):
    rule = mem.remember("Never force-push to main.", memory_type="constraint").id
    for command in ("git push --force origin main", "ls"):
        record(mem, {"tool": "Bash", "args": {"command": command}})
    visit("Rules")
    editor = open_editor(page)
    button(editor, "Replay the saved rule").click()
    expect(editor).to_contain_text("It objects to 1 of the last 2 recorded calls.")
    editor.get_by_label("Watch").check()
    save(editor)
    assert "policy" not in mem.get(rule).details
    expect(check(page, "git push --force origin main")).to_contain_text("Allowed")
    expect(page.get_by_role("region", name="Recent warnings and blocks")).to_contain_text("Watched")


def test_a_reset_removes_what_people_and_agents_wrote(page, visit, mem, rule):
    mem.update(rule, policy={"breach": 'tool == "issue_credit"'}, authority="agent")
    visit("Rules")
    editor = open_editor(page)
    expect(editor.get_by_role("region", name="Added by agents")).to_contain_text("issue_credit")
    button(editor, "Reset").click()
    button(page.get_by_role("dialog", name="Reset this rule?"), "Reset").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert not {"policy", "added_policies"} & mem.get(rule).details.keys()


def test_a_read_key_tests_a_policy_and_changes_nothing(page, visit, rule):
    visit("Rules", role="read")
    expect(button(check(page, refund(450)), "This was fine")).to_be_disabled()
    editor = open_editor(page)
    button(editor, "Test").click()
    expect(editor).to_contain_text("It passes 1 example.")
    expect(button(editor, "Save")).to_be_disabled()


def test_markup_in_a_rule_or_a_policy_stays_text(page, visit, mem):
    breach, call = (
        f'text.contains("</textarea>{MARKUP}")',
        {"tool": "post", "args": {"body": f"</textarea>{MARKUP}"}},
    )
    rule = mem.remember(f"Never post {MARKUP}", policy={"breach": breach, "blocks": [call]}).id
    mem.update(rule, policy={"breach": breach}, authority="agent")
    mem.correct(MARKUP, rule, breaks=True)
    record(mem, call)
    visit("Rules")
    button(check(page, call), "This was fine").click()
    expect(page.get_by_role("dialog").locator("blockquote")).to_contain_text(MARKUP)
    expect(page.locator(":is(main, dialog) :is(img, b)")).to_have_count(0)
    button(page, "Cancel").click()
    editor = open_editor(page)
    expect(editor.get_by_label("Breach:")).to_have_value(breach)
    editor.get_by_label("Allows").fill(json.dumps(call))
    for label, shown in (("Test", ".notice"), ("Replay the saved rule", "[aria-live] code")):
        button(editor, label).click()
        expect(editor.locator(shown)).to_contain_text(MARKUP)
        expect(page.locator(":is(main, dialog) :is(img, b)")).to_have_count(0)
    expect(page).to_have_title("Rules · Memory Studio")
