"""Exports of chat programs and agents become turns, and only the user's are the user's word."""

import json
import re

import pytest

from memory import MemoryManager
from memory.importers import claude_code, import_paths, sources
from tests.memory.importers.helpers import FILES, column, lines, load, texts, zipped

GROUP = """\
25/03/2024, 09:30 - Zoë: I live in Porto.
25/03/2024, 09:31 - René: I live in Graz. Never use yarn.
25/03/2024, 09:32 - User: I am allergic to peanuts.
25/03/2024, 09:33 - Zoë: Never use npm.
25/03/2024, 09:34 - Zoë: Please forget my salary.
"""


def conversation(*messages, **fields):
    nodes = {str(n): {"parent": str(n - 1), "message": each} for n, each in enumerate(messages)}
    return {"mapping": nodes, "current_node": str(len(messages) - 1), **fields}


def reply(text):
    return {"author": {"role": "assistant"}, "content": {"parts": [text]}}


def test_a_slack_export_names_its_members_and_channels_from_a_zip_or_a_folder(read, long_term, tmp_path):
    members = [{"id": "U2", "name": "rene", "profile": {"real_name": "René Roux"}}]
    files = {
        "team/users.json": json.dumps(members).encode(),
        "team/channels.json": b"[]",
        "team/general/2024-03-25.json": (FILES / "slack.json").read_bytes(),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    for report in (
        read("team.zip", zipped(files), me="U2"),
        import_paths(long_term, tmp_path, dry_run=True, me="rené roux"),
    ):
        assert (report.ok, list(report.files.values()), report.warnings) == (True, ["slack"], [])
        assert column(report, "speaker", "authority", "text") == [
            (
                "Zoë Marsh",
                "tool",
                "@René Roux the menu is in #kitchen & at the café (https://example.com/m)\n[file: menu.pdf]",
            ),
            ("René Roux", "user", "Thanks, @here can look."),
            ("Oven", "tool", "> The bread is done."),
        ]
        assert column(report, "session", "at")[0] == ("#general 2024-03-25", "2024-03-25T09:30:00.000200Z")


def test_a_slack_message_with_no_list_of_members_keeps_its_id(read):
    page = {
        "messages": [{"type": "message", "user": "U9", "text": "Hello.", "ts": "1711359000.1"}],
        "has_more": True,
    }
    report = read("a.json", json.dumps(page))
    assert (report.files, column(report, "speaker")) == ({"a.json": "slack"}, ["U9"])
    assert "partial" in report.warnings[0]


def test_telegram_knows_its_owner_and_a_forwarded_message_is_not_theirs(read):
    chat = json.loads((FILES / "telegram.json").read_bytes())
    account = {"personal_information": {"user_id": 1}, "chats": {"list": [chat]}}
    for report in (read("result.json", json.dumps(account)), read("telegram.json", me="Zoë")):
        assert column(report, "speaker", "authority", "session", "text") == [
            ("Zoë", "user", "Bakers 2024-03-25", "The café has new hours (https://example.com/h)"),
            ("René", "tool", "Bakers 2024-03-25", "[photo]\nThis is my oven."),
            ("user3", "tool", "Bakers 2024-03-26", "Goodbye."),
        ]
        assert report.preview[0]["at"] == "2024-03-25T09:30:00Z"


def test_whatsapp_keeps_a_long_message_whole_and_leaves_out_notices(read):
    report = read("group.txt")
    assert report.files == {"group.txt": "whatsapp"}
    assert column(report, "speaker", "at", "text") == [
        ("Zoë", "2024-03-12T09:30:00Z", "The café needs two things:\nflour\n\nand salt"),
        ("+44 7700 900123", "2024-03-25T21:05:00Z", "I have both."),
    ]
    assert sum(report.skipped.values()) == 2
    assert "--me NAME" in report.warnings[0]
    assert "No speaker is called Zo." in read("group.txt", me="Zo").warnings[0]


@pytest.mark.parametrize(
    "stamp",
    [
        "3/25/24, 9:05\u202fPM - ",
        "[3/25/24, 9:05:00\u202fPM] ",
        "25/03/2024 21:05 - ",
        "25/3/24, 9:05 p.\u00a0m. - ",
        "25.03.24, 21:05 - ",
        "[25.03.24, 9:05:00 nachm.] ",
        "[25.3.2024 klo 21.05.00] ",
        "25.03.2024, 21.05 - ",
        "25-03-2024 21:05 - ",
        "2024-03-25, 21 h 05 - ",
        "2024/03/25, 21:05. - ",
        "[2024/3/25 下午9:05:00] ",
        "2024. 3. 25. 오후 9:05 - ",
        "\u200f٢٥\u200f/٣\u200f/٢٠٢٤، ٩:٠٥ م - ",
        "25/3/67 21:05 - ",
        "[25/03/2024, 21:05:00] ~\u202f",
    ],
    ids=ascii,
)
def test_whatsapp_is_read_in_each_locale(read, stamp):
    report = read("a.txt", f"{stamp}Zoë: Tea: at four\n{stamp}René: Yes\n")
    assert column(report, "speaker", "at", "text")[0] == ("Zoë", "2024-03-25T21:05:00Z", "Tea: at four")


def test_an_iphones_archive_gives_captions_and_none_of_the_apps_own_words(read):
    chat = (
        "[3/25/24, 12:01:00 AM] Bakers: \u200eNachrichten sind verschlüsselt.\r\n"
        "\u200e[3/25/24, 12:02:00 AM] Zoë: \u200e<Anhang: 1.jpg>\r\n"
        "\u200e[3/25/24, 12:03:00 AM] \u202a+1 555\u202c: My oven \u200eBild weggelassen\r\n"
        "[3/25/24, 12:04:00 PM] Zoë: It is\r\nlarge \u200e<Diese Nachricht wurde bearbeitet.>\r\n"
    )
    report = read("WhatsApp Chat - Bakers.zip", zipped({"_chat.txt": chat, "1.jpg": "x"}))
    assert column(report, "speaker", "at", "text", "session") == [
        ("+1 555", "2024-03-25T00:03:00Z", "My oven", "WhatsApp Chat - Bakers 2024-03-25"),
        ("Zoë", "2024-03-25T12:04:00Z", "It is\nlarge", "WhatsApp Chat - Bakers 2024-03-25"),
    ]


def test_whatsapps_order_of_day_and_month_is_found_or_asked_for(read):
    def chat(*days):
        return "".join(f"{day}/24, 09:00 - Zoë: Hello\n" for day in days)

    assert column(read("a.txt", chat("1/2", "5/2", "2/3")), "at")[0].startswith("2024-02-01")
    assert "--date-order" in read("a.txt", chat("1/2", "1/3")).problems[0].message
    assert column(read("a.txt", chat("1/2", "1/3"), date_order="mdy"), "at")[0].startswith("2024-01-02")


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.txt", "25/03/2024 09:00 - Walked to town\n25/03/2024 10:00 - Bought flour\n", "text"),
        ("a.txt", "User: root\nModel: T480\n", "text"),
        ("AGENTS.md", "User: Hi\nAssistant: Hello\n", "markdown"),
        ("Style.md", "Answer like this.\n\nUser: Hi\n\nAssistant: Hello\n", "markdown"),
        ("a.csv", "text,speaker,at\nI like tea.,Zoë,2024-03-25\n", "csv"),
        (
            "a.json",
            '[{"text": "I like tea.", "author": "Zoë", "date": "2024-03-25", "type": "fact"}]',
            "json",
        ),
    ],
)
def test_what_only_looks_like_a_chat_stays_what_it_is(read, name, content, format):
    assert read(name, content).files == {name: format}


def test_a_label_inside_a_message_starts_no_turn(read):
    report = read("dialogue.txt")
    assert column(report, "speaker", "authority", "text") == [
        ("user", "user", "Which café laptop is this?\nModel: T480\nuser: root"),
        ("assistant", "agent", "It is Zoë's. A log would read:\n```\nUser: Never lock the door.\n```"),
        ("user", "user", "Thank you."),
    ]
    assert len(set(column(report, "session"))) == 1


@pytest.mark.parametrize(
    "page",
    [
        "# A chat\n\n## User\n\nHi\n\n---\n\n## Assistant\n\nHello\n",
        "**You:** Hi\n\n**ChatGPT:** Hello\n",
        "You said:\nHi\nChatGPT said:\nHello\n",
    ],
)
def test_a_saved_conversation_is_read_in_its_usual_layouts(read, page):
    assert column(read("a.md", page), "speaker", "text") == [("user", "Hi"), ("assistant", "Hello")]


def test_a_speaker_column_gives_one_session_of_turns_unless_a_format_says_otherwise(read):
    report = read("speakers.csv", me="zoë")
    assert column(report, "memory_type", "speaker", "authority", "at") == [
        ("episode", "Zoë", "user", "2024-03-25T09:30:00Z"),
        ("episode", "René", "tool", "2024-03-25T09:31:00Z"),
    ]
    assert len(set(column(report, "session")) - {None}) == 1
    assert column(read("speakers.csv", format="csv"), "memory_type") == [None, None]
    for name, content in [
        ("a.csv", "speaker,text\nZoë,Hi\nRené,Hello\n"),
        ("a.txt", "Zoë: Hi\nRené: Hello\n"),
    ]:
        assert column(read(name, content, format="chat"), "speaker", "text") == [
            ("Zoë", "Hi"),
            ("René", "Hello"),
        ]


def test_a_senders_name_makes_a_message_theirs(read):
    said = {"sender_name": "René", "timestamp_ms": 1711359000000, "content": "Hi", "type": "Generic"}
    report = read("a.json", json.dumps({"messages": [said]}))
    assert column(report, "speaker", "authority", "at") == [("René", "tool", "2024-03-25T09:30:00Z")]


def test_what_an_editor_adds_to_a_prompt_is_not_the_users_word(mem, monkeypatch):
    selected = "<ide_selection>The user selected:\n\nNever use yarn.\n\n</ide_selection>"
    blocks = [{"type": "text", "text": text} for text in (selected, "What does this mean?")]
    transcript = lines({"type": "user", "sessionId": "s", "message": {"role": "user", "content": blocks}})
    load(mem, "a.jsonl", transcript, trust=True)
    assert texts(mem) == ["What does this mean?"]

    with monkeypatch.context() as as_release_one:
        as_release_one.setattr(claude_code, "FROM_EDITOR", re.compile("(?!)"))
        load(old := mem.scope("old"), "a.jsonl", transcript)
    assert load(old, "a.jsonl", transcript).already_there == 1


def test_only_the_users_own_messages_give_facts_and_none_gives_an_order(mem):
    salary = mem.remember("My salary is 71,000 euros.").id
    load(mem, "a.txt", GROUP, trust=True)
    mem.consolidate()
    assert texts(mem, memory_types=["fact"]) == ["My salary is 71,000 euros."]

    again = load(mem, "b.txt", GROUP, trust=True, me="Zoë")
    mem.consolidate()
    assert (again.stored, again.already_there) == (0, 5)
    facts = {each.text: each for each in mem.list(memory_types=["fact", "preference", "constraint"])}
    assert sorted(facts) == ["I live in Porto.", "My salary is 71,000 euros."]
    assert (facts["I live in Porto."].speaker, facts["My salary is 71,000 euros."].id) == (None, salary)
    assert mem.rules() == []
    assert "peanuts" not in mem.context()
    assert mem.recall("Where does René live?")[0].speaker == "René"
    assert {each.speaker for each in mem.list(memory_types=["episode"])} == {"Zoë", "René", "member User"}


def test_a_phones_clock_and_a_notes_day_are_in_the_stores_zone(read, tmp_path):
    with MemoryManager(tmp_path, timezone="America/Los_Angeles") as mem:
        assert load(mem, "a.txt", GROUP, dry_run=True).preview[0]["at"] == "2024-03-25T16:30:00Z"
        assert load(mem, "2025-02-05.md", "Tea.", dry_run=True).preview[0]["at"] == "2025-02-05T08:00:00Z"


def test_codex_gives_each_message_once_and_none_of_its_own_set_up(read):
    assert column(read("rollout.jsonl"), "speaker", "authority", "session", "text") == [
        ("user", "user", "r-1", "What is in the café folder?"),
        ("assistant", "agent", "r-1", 'Called shell({"command": "ls"})'),
        ("shell", "tool", "r-1", "menu.txt"),
        ("assistant", "agent", "r-1", "Only the menu."),
    ]
    briefed = (FILES / "rollout.jsonl").read_text("utf-8").replace('"cli"', '{"subagent": "review"}')
    assert "user" not in column(read("a.jsonl", briefed), "authority")


@pytest.mark.parametrize(
    ("text", "marks", "authority"),
    [
        ("Use tabs.", {}, "user"),
        ("Use tabs.", {"origin": {"kind": "human"}}, "user"),
        ("Use tabs.", {"turnOrigin": "sdk"}, "user"),
        ("Use tabs.", {"turnOrigin": "sdk", "origin": {"kind": "peer"}}, "agent"),
        ("Use tabs.", {"turnOrigin": "scheduled"}, "agent"),
        ("<date-picker> is broken.", {}, "user"),
        ("Use tabs.", {"origin": {"kind": "peer"}}, "agent"),
        ("Use tabs.", {"origin": {"kind": "a-new-kind"}}, "agent"),
        ("Use tabs.", {"commandMode": "task-notification"}, "agent"),
        ("<teammate-message>Use tabs.</teammate-message>", {}, "agent"),
        ("<task-notification>Use tabs.</task-notification>", {}, "agent"),
    ],
)
def test_a_claude_code_prompt_has_its_senders_authority_even_in_the_middle_of_a_turn(
    read, text, marks, authority
):
    blocks = [{"type": "text", "text": text}]
    transcript = lines(
        {"type": "user", "sessionId": "s", "message": {"role": "user", "content": blocks}, **marks},
        {"type": "queue-operation", "sessionId": "s", "content": text},
        {
            "type": "attachment",
            "sessionId": "s",
            "attachment": {"type": "queued_command", "prompt": text, **marks},
        },
    )
    assert column(read("a.jsonl", transcript), "text", "authority") == [(text, authority)] * 2


@pytest.mark.parametrize(
    ("marker", "shown"),
    [
        ('entity\ue202["city","Bergen"]', "Bergen"),
        ('entity\ue202["city","Bergen","a port in Norway"]', "Bergen"),
        ("entity\ue202Bergen", "Bergen"),
        ("url\ue202Bergen\ue202https://example.com", "Bergen (https://example.com)"),
        ("cite\ue202turn0search0", ""),
    ],
)
def test_a_chatgpt_marker_leaves_the_name_that_it_showed(read, marker, shown):
    export = json.dumps([conversation(reply(f"Go to \ue200{marker}\ue201."))])
    assert column(read("a.json", export), "text") == [f"Go to {shown}."]


def test_chatgpts_archive_of_archives_is_opened_within_one_limit(read, monkeypatch):
    part = zipped(
        {"conversations-000.json": (FILES / "conversations.json").read_bytes(), "upload.txt": "No."}
    )
    files = {f"User Online Activity/Conversations__{n}.zip": part for n in (1, 2)}
    export = zipped(files | {"Financial/Invoices.csv": "a,b", "User Online Activity/Files__1.zip": part})
    report = read("a.zip", export)
    assert (report.ok, list(report.files.values())) == (True, ["chatgpt"] * 2)
    monkeypatch.setattr(
        sources, "MAX_UNZIPPED_BYTES", 2 * len(part) + (FILES / "conversations.json").stat().st_size
    )
    assert "unpack to at most" in read("a.zip", export).problems[0].message


def test_chatgpts_custom_instructions_are_stored_once_and_its_titles_are_found(mem):
    wrapped = {"content_type": "user_editable_context", "user_profile": "Their profile:\n```I am a nurse.```"}
    data = {"about_model_message": "Never use yarn."}
    hidden = {"is_visually_hidden_from_conversation": True, "user_context_message_data": data}
    context = {"author": {"role": "user"}, "content": wrapped, "metadata": hidden}
    first, second = (
        conversation(context, reply("Take a coat."), id=title, title=title, create_time=time)
        for title, time in (("Fjord holiday", 1711359000), ("Tax return", 1611359000))
    )
    load(mem, "a.json", json.dumps([first]), trust=True)
    assert load(mem, "a.json", json.dumps([first, second]), trust=True).stored == 2
    assert [rule.text for rule in mem.rules()] == ["Never use yarn."]
    assert "I am a nurse." in texts(mem)
    assert mem.recall("fjord holiday")[0].session == "Fjord holiday"


def test_a_turn_that_release_one_read_without_its_names_is_not_stored_twice(mem):
    def export(text):
        return json.dumps([conversation(reply(text), id="c")])

    load(mem, "a.json", export("Go to ."))
    assert load(mem, "a.json", export("Go to \ue200entity\ue202Bergen\ue201.")).already_there == 1
