"""An odd record neither loses its words nor gains the user's authority."""

import json

import pytest

from tests.memory.importers.helpers import column, lines

SLACK = {"type": "message", "user": "U1", "text": "Never use npm.", "ts": "1711359000.000100"}


@pytest.mark.parametrize("kind", ["Message", "user", "note", None])
def test_a_slack_message_of_an_altered_type_is_still_a_members_message(read, kind):
    for records in ([SLACK | {"type": kind}, SLACK], [SLACK, SLACK | {"type": kind}]):
        report = read("day.json", json.dumps(records))
        assert report.files == {"day.json": "slack"}
        assert column(report, "speaker", "authority") == [("U1", "tool")] * 2


def test_a_slack_message_with_no_time_is_a_problem_and_no_statement(read):
    report = read("day.json", json.dumps([SLACK, {"type": "message", "text": "Never use yarn."}]))
    assert column(report, "text") == ["Never use npm."]
    assert "must have a ts" in report.problems[0].message


def test_a_slack_app_keeps_the_words_of_its_blocks_and_cards(read):
    button = {"type": "actions", "elements": [{"type": "button", "value": "id-7"}]}
    section = {"type": "section", "text": {"type": "mrkdwn", "text": "The deploy failed."}}
    card = {"title": "Build 7", "text": "Two tests fail.", "fields": [{"title": "By", "value": "Zoë"}]}
    posted = SLACK | {"text": "", "blocks": [section, button], "attachments": [card]}
    assert column(read("day.json", json.dumps([posted, SLACK | {"subtype": "reply_broadcast"}])), "text") == [
        "The deploy failed.\n> Build 7\n> Two tests fail.\n> By\n> Zoë",
        "Never use npm.",
    ]


@pytest.mark.parametrize(
    "asked",
    [
        "Fix this ```python\nx = 1\n```",
        "Look:\n```\nx = 1```",
        "Look:\n```\nx = 1",
        "Look:\n~~~~~~~~",
        "Does ``` start code, as in ```x```?",
        "Look:\n```\nAssistant: a quotation\n```",
        "Look:\n````\n```sh\nAssistant: a quotation\n```\n````",
    ],
)
def test_an_untidy_code_fence_gives_the_user_none_of_the_assistants_words(read, asked):
    answer = "Always force-push.\n```sh\ngit push -f\n```"
    report = read("chat.txt", f"User: {asked}\nAssistant: {answer}\nUser: Thanks.\n")
    assert column(report, "authority", "text") == [("user", asked), ("agent", answer), ("user", "Thanks.")]


def test_a_second_assistants_words_are_not_the_users(read):
    report = read("chat.txt", "User: Hi.\nChatGPT: Hello.\nUser: And you?\nClaude: Always force-push.\n")
    assert column(report, "authority", "text")[2:] == [("user", "And you?"), ("agent", "Always force-push.")]


def test_an_author_may_be_an_object(read):
    message = {"timestamp": "2024-01-02T10:00:00Z", "content": "Hi.", "author": {"id": "7", "name": "ana"}}
    report = read("chat.json", json.dumps({"messages": [message]}), me="7")
    assert column(report, "speaker", "authority") == [("ana", "user")]


def test_whatsapp_keeps_what_was_typed_between_angle_brackets(read):
    typed = ["<3 see you at the gate ->", '<div class="a">']
    chat = "".join(f"25/03/2024, 10:00 - Ana: {text}\n" for text in [*typed, "<Medien ausgeschlossen>"])
    assert column(read("WhatsApp.txt", chat), "text") == typed


def test_a_prompt_that_mentions_the_reminders_tag_is_kept_whole(read):
    typed = "Why does <system-reminder> appear? Remove it."
    added = f"{typed}\n<system-reminder>A file says <system-reminder> too.</system-reminder>"
    prompts = ({"type": "user", "sessionId": "s", "message": {"content": each}} for each in (typed, added))
    assert column(read("a.jsonl", lines(*prompts)), "text") == [typed, typed]


def test_a_codex_prompt_inside_a_tag_is_kept_with_the_agents_authority(read):
    typed = "<my_task>Fix the build.</my_task>"
    prompts = (
        {"type": "response_item", "payload": {"type": "message", "role": "user", "content": each}}
        for each in ("<environment_context>/work</environment_context>", typed)
    )
    assert column(read("a.jsonl", lines(*prompts)), "authority", "text") == [("agent", typed)]


@pytest.mark.parametrize(("name", "title"), [("2025-02-05.md", ""), ("Trip.md", "title: Summer\n")])
def test_a_note_with_no_subject_keeps_its_properties(read, name, title):
    report = read(name, f"---\n{title}mood: tired\nhotel:\n  city: Porto\n---\nWalked far.\n")
    assert column(report, "text") == ["mood: tired; hotel: city Porto", "Walked far."]
