"""The examples and the README run, and the docs match the product."""

import re
import runpy
import sys
from pathlib import Path

import pytest

from memory import Settings
from memory.interfaces.cli.app import build_parser

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_an_example_runs(example, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [str(example)])
    runpy.run_path(str(example), run_name="__main__")
    assert capfd.readouterr().out


def first_program(page):
    found = re.search(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    return found[1] if found else ""


def promised_output(page):
    return re.findall(r"print\(.*\)  # (.*)", first_program(page))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if promised_output(page) and "with MemoryManager" in first_program(page)],
    ids=lambda page: page.name,
)
def test_a_pages_first_program_prints_what_it_says(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(first_program(page), {})
    assert capsys.readouterr().out.splitlines() == promised_output(page)


def test_every_setting_and_command_is_documented():
    settings, commands = (ROOT / "docs/settings.md").read_text(), (ROOT / "docs/cli.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name}`" not in settings] == []
    listed = re.findall(r"^ {4}(\w+)", build_parser().format_help(), re.MULTILINE)
    assert "remember" in listed
    assert [name for name in listed if f"`{name}`" not in commands] == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_its_heading():
    links = [
        (page.parent / target if target else page, anchor)
        for page in (*PAGES, *ROOT.glob("training/**/*.md"))
        for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text())
    ]
    assert links
    assert [file for file, _ in links if not file.exists()] == []
    assert [(file.name, anchor) for file, anchor in links if anchor and anchor not in anchors(file)] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
