"""The wheel and a `git+file://` install claim only `memory`, and work beside a user's own modules."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
from hatchling.builders.sdist import SdistBuilder
from packaging.requirements import Requirement

from hatch_build import LAZY_EXPORTS, rewritten

ROOT = Path(__file__).parents[1]
INTERNAL = ("graph", "meta", "reasoning")
MOVES, MODULES = {"graph": "memory._graph"}, {"graph", "graph.errors", "memory.types"}
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "MEMORY_ENGINE")
}


def run(*command, folder=None):
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def pip(*words):
    run(
        sys.executable,
        "-m",
        "pip",
        *words,
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--no-cache-dir",
    )


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The sdist, unpacked."""
    folder = tmp_path_factory.mktemp("sdist")
    [archive] = SdistBuilder(str(ROOT)).build(directory=str(folder))
    run("tar", "-xf", archive, folder=folder)
    return Path(archive.removesuffix(".tar.gz"))


@pytest.fixture(scope="module")
def installed(source, tmp_path_factory):
    """The Python and site-packages of an environment with the wheel, and all our libraries but Kùzu."""
    folder = tmp_path_factory.mktemp("installed")
    pip("wheel", source, "--wheel-dir", folder)
    venv.create(folder / "venv", symlinks=True)
    python = folder / "venv/bin/python"
    pip("--python", python, "install", "--no-compile", *folder.glob("*.whl"))
    [site] = folder.glob("venv/lib/python*/site-packages")
    assert sorted(path.name.partition("-")[0] for path in site.iterdir()) == ["coherent_memory", "memory"]
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if not library.name.startswith(("kuzu", "coherent_memory")) and library.suffix != ".pth":
            (site / library.name).symlink_to(library)
    return python, site


def test_an_install_from_git_is_the_same_as_the_wheel(source, installed, tmp_path):
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "core.compression=0")
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "All"]):
        run(*git, *words, folder=source)
    pip("install", "--no-compile", "--target", tmp_path, f"git+{source.as_uri()}")
    assert sorted(path.name.partition("-")[0] for path in tmp_path.iterdir()) == [
        "bin",
        "coherent_memory",
        "memory",
    ]
    assert contents(tmp_path / "memory") == contents(installed[1] / "memory")


def test_the_wheel_has_every_file_and_differs_only_in_the_moved_names(installed):
    expected = contents(ROOT / "memory")
    for name in INTERNAL:
        expected |= {f"_{name}" / path: data for path, data in contents(ROOT / name).items()}
    found = contents(installed[1] / "memory")
    assert found.keys() == expected.keys()
    assert [
        path
        for path in found
        if found[path].replace(b"memory._", b"") != expected[path].replace(b"memory._", b"")
    ] == []


def test_a_program_with_its_own_graph_module_uses_the_wheel_without_kuzu(installed, mem, tmp_path):
    python, _ = installed
    for name in INTERNAL:
        (tmp_path / f"{name}.py").write_text(f"OWNER = 'the user of {name}'")
    shutil.copy(ROOT / "tests/fixtures/neighbour.py", tmp_path)
    mem.remember("Ana lives in Lisbon.")
    mem.close()

    assert json.loads(run(python, "neighbour.py", mem.settings.store, folder=tmp_path)) == {
        "owners": [f"the user of {name}" for name in INTERNAL],
        "engine": "ladybug",
        "recalled": "Ana moved to Berlin.",
        "history": ["Ana lives in Lisbon.", "Ana moved to Berlin."],
        "decision": "block",
        "changed": [],
    }
    command = [python.with_name("memory"), "stats", "--store", mem.settings.store]
    assert json.loads(run(*command, "--json", folder=tmp_path))["memories"] == 3
    asked = subprocess.run(
        command, env=ENVIRONMENT | {"MEMORY_ENGINE": "kuzu"}, capture_output=True, text=True
    )
    assert "The kuzu engine is not installed. Leave `engine` unset" in asked.stderr


@pytest.mark.parametrize(
    ("python", "platform", "machine", "engine"),
    [
        ("3.11", "linux", "x86_64", "kuzu"),
        ("3.14", "linux", "aarch64", "kuzu"),
        ("3.13", "darwin", "arm64", "kuzu"),
        ("3.13", "win32", "AMD64", "kuzu"),
        ("3.14", "darwin", "arm64", "ladybug"),
        ("3.14", "win32", "AMD64", "ladybug"),
        ("3.12", "win32", "ARM64", "ladybug"),
        ("3.15", "linux", "x86_64", "ladybug"),
    ],
)
def test_each_platform_gets_one_engine(python, platform, machine, engine):
    listed = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    facts = {"python_version": python, "sys_platform": platform, "platform_machine": machine}
    engines = [each for each in listed if each.name in ("kuzu", "ladybug")]
    assert [each.name for each in engines if each.marker.evaluate(facts)] == [engine]


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "from graph import errors\r\n", "from memory._graph import errors\r\n"),
        (
            "a.py",
            "if 'é': from graph.errors import A; from graph import b",
            "if 'é': from memory._graph.errors import A; from memory._graph import b",
        ),
        (
            LAZY_EXPORTS,
            'A = {"graph.errors": "memory.types"}',
            'A = {"memory._graph.errors": "memory.types"}',
        ),
    ],
)
def test_an_import_follows_its_package(path, before, after):
    assert rewritten(before.encode(), Path(path), MOVES, MODULES).decode() == after


def test_what_only_looks_like_an_import_is_left_alone():
    text = (
        b'"graph.errors"\nfrom graphlib import A  # from graph import B\nfrom .graph import C; C("graph.db")'
    )
    assert rewritten(text, Path("a.py"), MOVES, MODULES) == text


@pytest.mark.parametrize(
    "line",
    [
        "import graph.errors",
        "import os, graph as g",
        "from \\\n graph import errors",
        "import_module('graph')",
        "importlib.import_module(f'graph.{name}')",
        "run(['python', '-m', 'graph.errors'])",
        "run(['python', '-c', 'import os; from graph.errors import Error'])",
    ],
)
def test_a_name_that_cannot_follow_fails_the_build(line):
    with pytest.raises(ValueError, match=r"a\.py:2 names 'graph'"):
        rewritten(f"\n{line}".encode(), Path("a.py"), MOVES, MODULES)
