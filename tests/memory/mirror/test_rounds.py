"""A MEMORY.md and a namespace, through many rounds."""

import pytest

from memory.mirror import files
from memory.mirror.rounds import given_by

NOTES = "# Memory\r\n\r\n- The staging database is called heron.\r\n- Invoices are rendered by Typst.\r\n"


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "MEMORY.md").write_bytes(NOTES.encode())
    return path


def edit(path, old, new=""):
    text = path.read_bytes().decode()
    assert old in text
    path.write_bytes(text.replace(old, new).encode())


def delete(path, word):
    edit(path, next(line for line in path.read_bytes().decode().splitlines(True) if word in line))


def texts(mem):
    return sorted(each.text for each in mem.list())


def id_of(mem, word):
    return next(each.id for each in mem.list() if word in each.text)


def test_both_ways_and_then_nothing_changes(space, file):
    space.remember("I prefer tabs to spaces.")
    space.remember("Never force-push to main.")
    space.remember("The vendor is called Acme.", authority="tool")
    space.remember("Clear the cache first.", memory_type="insight", tags=["lesson"], authority="agent")
    [report] = space.mirror(file)
    text, head = file.read_bytes(), space.audit(limit=1)
    assert (report.remembered, report.shown, report.problems) == (2, 2, [])
    assert text.startswith(NOTES.encode())
    assert b"- user: I prefer tabs to spaces. [cm:" in text
    assert b"- Clear the cache first. [cm:" in text
    assert space.get(id_of(space, "heron")).authority == "agent"
    space.mirror()
    assert (file.read_bytes(), space.audit(limit=1)) == (text, head)
    given = {link.id for link in given_by(space.long_term.namespace, file, "openclaw")}
    assert given == {id_of(space, word) for word in ("tabs", "cache", "heron", "Typst")}
    assert str(file) not in "".join(space.export())
    space.mirror(file, withdraw=True)
    assert file.read_bytes() == NOTES.encode()


def test_a_line_neither_makes_nor_lifts_a_rule(space, file):
    rule = space.remember("Never force-push to main.").id
    file.write_text("- Never run pytest.\n- Never force-push to main.\n- Force-pushing to main is allowed.\n")
    space.mirror(file)
    file.write_text("# Memory\n")
    space.mirror(file)
    assert [each.id for each in space.rules()] == [rule]


def test_an_edit_updates_a_deletion_retires_and_a_return_revives(space, file):
    space.mirror(file)
    edit(file, "heron", "egret")
    delete(file, "Typst")
    [report] = space.mirror(file)
    assert (report.updated, report.retired, texts(space)) == (1, 1, ["The staging database is called egret."])
    assert "heron" in space.history(id_of(space, "egret"))[0].text
    file.write_bytes(NOTES.encode())
    space.mirror(file)
    assert texts(space) == ["Invoices are rendered by Typst.", "The staging database is called heron."]
    assert file.read_bytes() == NOTES.encode()


@pytest.mark.parametrize("end", ["forget", "purge", "update", "supersede"])
def test_what_has_ended_leaves_the_file_and_no_old_copy_brings_it_back(space, file, end):
    ours = space.remember("The office is in Porto.").id
    space.mirror(file)
    before = file.read_bytes()
    for id in (ours, id_of(space, "heron")):
        if end == "update":
            space.update(id, f"Ticket {id} is open.")
        elif end == "supersede":
            space.resolve(keep=space.remember(f"Ticket {id} is open.").id, retire=id)
        else:
            space.forget(id, purge=end == "purge")
    for _ in range(2):
        space.mirror(file)
        assert not any(word in f"{file.read_text()} {texts(space)}" for word in ("heron", "Porto"))
        assert "Typst" in file.read_text()
        file.write_bytes(before)


@pytest.mark.parametrize(
    ("place", "agent"),
    [("api", "claude-code"), ("api", "hermes"), ("projects/api/memory", None), ("memories", None)],
)
def test_a_files_neighbours_are_not_read(space, tmp_path, place, agent):
    (folder := tmp_path / place).mkdir(parents=True)
    (folder / "USER.md").write_text("Logs go to Loki.\n")
    space.mirror(folder / "MEMORY.md", agent=agent)
    assert texts(space) == []


def test_one_line_never_removes_another(space, file):
    together = "- The office is in Porto.\n- The office is in Lisbon now.\n"
    file.write_text(together)
    space.mirror(file)
    assert len(texts(space)) == 2
    file.write_text(later := together + "- The office has moved to Faro.\n")
    space.mirror(file)
    assert (file.read_text(), "The office is in Lisbon now." in texts(space)) == (later, False)
    file.write_text(together)
    space.mirror(file)
    assert (file.read_text(), len(texts(space))) == (together, 2)


@pytest.mark.parametrize(
    ("agent", "text"),
    [
        (
            "openclaw",
            "# Memory\r\n\r\n* The **office** is\r\n  in Porto. <!-- ask -->\r\n* Logs go to Loki.\r\n",
        ),
        ("openclaw", "Logs go to Loki.\n\nThe office is in Porto.\n\nThat is all."),
        ("hermes", "Logs go to Loki.\n§\nThe office is in Porto."),
    ],
)
def test_a_line_that_was_wrongly_retired_is_listed_and_comes_back_as_it_was(space, file, agent, text):
    file.write_bytes(text.encode())
    space.mirror(file, agent=agent)
    old = id_of(space, "Porto")
    space.remember("The office is in Lisbon now.")
    assert [each.id for each in space.mirror()[0].outdated] == [old]
    assert "Porto" not in file.read_text()
    space.reinstate(old)
    assert [space.mirror(withdraw=True)[0].restored for _ in range(2)] == [1, 0]
    assert (file.read_bytes().decode(), id_of(space, "Porto")) == (text, old)


def test_a_line_that_copies_a_memory_stands_for_it(space, file):
    said = space.remember("The staging database is called heron.").id
    space.mirror(file)
    assert (len(texts(space)), file.read_bytes()) == (2, NOTES.encode())
    space.forget(said)
    space.mirror(file)
    assert "heron" not in file.read_text()


def test_nested_notes_keep_their_place_and_a_secret_is_not_lost(space, file):
    secret = f"- The deploy token is ghp_{'a1B2' * 9}.\n"
    file.write_text(text := f"- The office is in Porto.\n    - The door is red.\n{secret}")
    space.mirror(file)
    newer, retired = (
        space.remember("Builds run on Jenkins.").id,
        [id_of(space, "Porto"), id_of(space, "token")],
    )
    for each in retired:
        space.resolve(keep=newer, retire=each)
    space.mirror(withdraw=True)
    assert file.read_text() == text
    space.forget(retired[0])
    space.mirror(withdraw=True)
    assert file.read_text() == f"-\n    - The door is red.\n{secret}"


def test_an_outdated_line_that_is_typed_again_stays(space, file):
    space.mirror(file)
    space.resolve(keep=space.remember("Logs go to Loki.").id, retire=id_of(space, "heron"))
    space.mirror(file)
    edit(file, "- Invoices", "- The staging database is called heron.\r\n- Invoices")
    assert [space.mirror(file)[0].remembered for _ in range(2)] == [1, 0]
    assert file.read_bytes().startswith(NOTES.encode())


def test_a_purge_reaches_the_copy_of_a_removed_line(mem, file, store, files_holding):
    mem.mirror(file)
    old = id_of(mem, "heron")
    mem.resolve(keep=mem.remember("Logs go to Loki.").id, retire=old)
    mem.mirror(file)
    mem.forget(old, purge=True)
    assert files_holding(store, "heron") == []


def test_nothing_comes_back_after_an_erase(space, file):
    space.remember("The office is in Porto.")
    space.mirror(file)
    space.erase()
    space.mirror(file)
    space.mirror(file)
    assert (texts(space), file.read_bytes()) == ([], NOTES.encode())


def test_our_lines_may_be_deleted_or_edited_and_the_users_word_stands(space, file):
    space.remember("The office is in Porto.")
    space.remember("Builds run on Jenkins.", authority="agent")
    space.remember("The cache holds 40 entries.", authority="agent")
    space.mirror(file)
    delete(file, "Porto")
    delete(file, "Jenkins")
    edit(file, "40 entries", "90 entries")
    [report] = space.mirror(file)
    assert (report.kept, report.retired, report.updated, report.shown) == (1, 1, 1, 0)
    assert file.read_bytes().decode() == NOTES + "- The cache holds 90 entries.\r\n"
    assert [each for each in texts(space) if each not in NOTES] == [
        "The cache holds 90 entries.",
        "The office is in Porto.",
    ]


@pytest.mark.parametrize("content", [None, b"", b"\xff\xfe-\x00", NOTES.encode()])
def test_a_missing_emptied_unreadable_or_older_file_forgets_nothing(space, file, content):
    space.remember("Builds run on Jenkins.", authority="agent")
    space.mirror(file)
    before = texts(space)
    file.unlink() if content is None else file.write_bytes(content)
    reports = space.mirror(file) + space.mirror(file)
    assert texts(space) == before
    if content and content.startswith(b"\xff"):
        assert (file.read_bytes(), "not UTF-8" in reports[0].problems[0]) == (content, True)
    else:
        assert all(file.read_text().count(each) == 1 for each in before)


def test_an_edit_during_a_round_is_kept_and_taken_in(space, file, monkeypatch):
    space.remember("The office is in Porto.")
    replace = files.replace

    def racing(*arguments):
        monkeypatch.undo()
        file.write_bytes(NOTES.encode() + b"- Builds run on Jenkins.\r\n")
        return replace(*arguments)

    monkeypatch.setattr(files, "replace", racing)
    space.mirror(file)
    assert len(texts(space)) == 4
    assert all(each in file.read_text() for each in texts(space))


def test_claude_codes_topic_files_are_read_and_its_index_is_not_overfilled(space, tmp_path):
    (folder := tmp_path / ".claude" / "projects" / "-api" / "memory").mkdir(parents=True)
    (index := folder / "MEMORY.md").write_text("# Index\n" + "\n" * 165)
    (topic := folder / "ci.md").write_text(
        "---\nname: ci\n---\n\nBuilds run\non Jenkins.\n\nLogs go to Loki.\n"
    )
    space.remember_many([{"text": "The office is in Porto."}, {"text": "Mail: <!-- @secrets.txt"}])
    assert space.mirror(index)[0].shown == 1
    assert "<\\!-- \\@secrets.txt" in index.read_text()
    space.forget(id_of(space, "Jenkins"))
    space.mirror(index)
    assert topic.read_text() == "---\nname: ci\n---\n\n\nLogs go to Loki.\n"


def test_hermess_entries_stay_within_its_limit_and_its_form(space, tmp_path):
    (folder := tmp_path / ".hermes" / "memories").mkdir(parents=True)
    (folder.parent / "config.yaml").write_text("memory:\n  memory_char_limit: 400\n")
    (file := folder / "MEMORY.md").write_text("Builds run on Jenkins.\nIt is slow.\n§\nLogs go to Loki.\n")
    (folder / "USER.md").write_text("The user lives in Porto.\n§\nThe user has a cat.")
    space.remember_many([{"text": "Invoices are rendered by Typst."}, {"text": "The office has a red door."}])
    assert space.mirror(file)[0].remembered == 4
    space.forget([id_of(space, "Jenkins"), id_of(space, "cat")])
    space.mirror(file)
    entries = file.read_text().strip().split("\n§\n")
    assert (entries[0], len(entries)) == ("Logs go to Loki.", 3)
    assert entries == [each.strip() for each in entries]
    assert (folder / "USER.md").read_text() == "The user lives in Porto."
