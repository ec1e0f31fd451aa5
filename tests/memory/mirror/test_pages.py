"""Our part of a file comes and goes without a byte of the rest changing."""

import fcntl
import threading

import pytest

from memory.mirror import files
from memory.mirror.pages import Entries, Markdown

LINES = ["The API runs on port 8080.", "Use `a_b` and *.py [sic]"]


@pytest.mark.parametrize("layout", [Markdown(), Entries()])
@pytest.mark.parametrize(
    "rest",
    [
        "",
        "\ufeff",
        "- a",
        "- a\n",
        "a\r§\rb\r",
        "\ufeff# T\r\n\r\n- a\r\n",
        "a\n§\nb\n\n",
        "```\nopen",
        "a\x0cb \n",
    ],
)
def test_the_rest_stays_byte_for_byte(layout, rest):
    page = layout.split(layout.join(rest, LINES))
    assert (page.rest, page.ours, page.edited) == (rest, LINES, {})


def test_what_is_written_in_or_after_our_part_is_the_agents():
    text = Markdown().join("Old note.", LINES).replace("8080", "9090") + "New note.\n"
    page = Markdown().split(text)
    assert page.rest == "Old note.\n\n- The API runs on port 9090.\nNew note.\n"
    assert (page.ours, list(page.edited.values())) == (LINES[1:], ["The API runs on port 9090."])


def test_a_file_that_changed_since_it_was_read_is_not_replaced(tmp_path):
    (path := tmp_path / "MEMORY.md").write_text("theirs")
    assert not files.replace(path, "older", "ours")
    assert not files.replace(path, None, "ours")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["theirs"]


@pytest.mark.parametrize(("mode", "left"), [("a", "ours+late"), ("r+", "+late")])
def test_a_writer_that_had_the_file_open_loses_nothing(tmp_path, monkeypatch, mode, left):
    (path := tmp_path / "MEMORY.md").write_text("old")
    with path.open(mode) as other:
        monkeypatch.setattr(files.time, "sleep", lambda _: (other.write("+late"), other.flush()))
        assert not files.replace(path, "old", "ours")
    assert path.read_text() == left


def test_a_link_and_the_mode_stay_and_hermess_lock_is_respected(tmp_path):
    (real := tmp_path / "real.md").write_text("old")
    real.chmod(0o640)
    (path := tmp_path / "MEMORY.md").symlink_to(real)
    writer = threading.Thread(target=files.replace, args=(path, "old", "ours", tmp_path / "lock"))
    with (tmp_path / "lock").open("a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        writer.start()
        writer.join(0.1)
        assert real.read_text() == "old"
    writer.join()
    assert (path.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "ours", 0o640)
