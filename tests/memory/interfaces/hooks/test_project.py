"""Which folders share a memory, on repositories that Git itself made."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from graph.validation import Name, checked
from memory import MemoryManager
from memory.capturing import spool
from memory.capturing.captures import new_capture
from memory.interfaces.cli.app import run
from memory.interfaces.hooks.moved import if_moved
from memory.interfaces.hooks.project import namespace_for
from memory.interfaces.hooks.trusted_files import Whereabouts
from memory.projects.history import address_of

URL = "https://example.com/shop/api.git"


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *identity, *words], cwd=folder, env=environment, check=True, capture_output=True)


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init")
    commit(folder)
    return folder


def commit(folder):
    git(folder, "commit", "--allow-empty", "-m", os.urandom(8).hex())


def clone(source, folder, url=URL, *options):
    git(source, "clone", *options, source.as_uri(), str(folder))
    git(folder, "remote", "set-url", "origin", url)
    return folder


def by_path(folder):
    return f"project:{folder.name}-{hashlib.sha256(bytes(folder)).hexdigest()[:12]}"


def fill(store, namespace):
    with MemoryManager(store, namespace=namespace) as mem:
        mem.long_term.namespace.write(lambda draft: draft.set_state("used", True))


@pytest.fixture
def of(store):
    return lambda folder: namespace_for(str(folder), store)


@pytest.fixture
def api(tmp_path):
    return repository(tmp_path / "shop" / "api")


def test_a_worktree_a_subfolder_and_a_link_share_and_a_namesake_does_not(of, api, tmp_path):
    git(api, "worktree", "add", str(tmp_path / "fix"))
    (api / "src" / "deep").mkdir(parents=True)
    (tmp_path / "link").symlink_to(api / "src")
    sharing = [api / "src" / "deep", tmp_path / "fix", tmp_path / "fix" / "gone", tmp_path / "link"]
    assert set(map(of, sharing)) == {of(api)}
    assert of(api).startswith("project:api-")
    assert of(repository(tmp_path / "bank" / "api")) != of(api)
    assert of(repository(api / "vendor" / "api")) != of(api)


def test_the_worktrees_of_a_bare_repository_share(of, api, tmp_path):
    git(tmp_path, "clone", "--bare", str(api), "bare.git")
    for name in ("one", "two"):
        git(tmp_path / "bare.git", "worktree", "add", str(tmp_path / name))
    assert of(tmp_path / "one") == of(tmp_path / "two") == of(api)


@pytest.mark.parametrize(
    "pointer", ["{api}/.git", "{api}/.git/worktrees/fix", "{api}", "own", "", "\0", "nowhere"]
)
def test_a_git_file_that_the_repository_does_not_know_gets_none_of_its_memory(of, api, tmp_path, pointer):
    git(api, "worktree", "add", str(tmp_path / "fix"))
    (api / "HEAD").touch()
    (folder := tmp_path / "download").mkdir()
    alone = of(folder)
    (folder / "own").mkdir()
    (folder / "own" / "commondir").write_text(str(api / ".git"))
    (folder / "own" / "gitdir").write_text(str(folder / ".git"))
    (folder / ".git").write_text(f"gitdir: {pointer.format(api=api)}\n")
    assert of(folder) == alone


@pytest.mark.parametrize("name", ["Đà Lạt", "a\nb", "x" * 255, "\udcff"])
def test_any_folder_has_a_valid_namespace(of, tmp_path, name):
    assert checked("namespace", of(tmp_path / name), Name).isprintable()
    assert of(repository(tmp_path / "in" / name)) == of((tmp_path / "in" / name).rename(tmp_path / "out"))


def test_memory_follows_a_move_and_nothing_new_at_the_old_path_gets_it(of, api, tmp_path):
    name = of(api)
    moved = api.rename(tmp_path / "renamed")
    api.mkdir()
    plain = of(api)
    git(api, "init")
    assert of(api) == plain != name == of(moved)
    shutil.rmtree(api)
    assert of(repository(api)) not in (name, plain)
    assert [each.name for each in moved.iterdir()] == [".git"]


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:shop/api.git",
        "ssh://git@example.com:2222/shop/api",
        "https://ana:p@ss@Example.com/Shop/api/?token=1",
        "example.com:/shop/api.git/",
    ],
)
def test_an_address_has_one_spelling(url, tmp_path):
    assert address_of(url, tmp_path) == address_of(URL, tmp_path) == "example.com/shop/api"


def test_clones_share_and_a_fork_or_a_claim_does_not(of, api, tmp_path, store, files_holding):
    first = clone(api, tmp_path / "first", "https://ana:hunter2@example.com/shop/api")
    name = of(first)
    shutil.rmtree(first)
    commit(api)
    assert of(clone(api, tmp_path / "second", "git@example.com:shop/api.git")) == name
    assert of(clone(api, tmp_path / "shallow", URL, "--depth=1")) == name
    git(
        fork := clone(api, tmp_path / "fork", "https://example.com/eve/api"), "remote", "add", "upstream", URL
    )
    git(claim := repository(tmp_path / "claim"), "remote", "add", "origin", URL)
    (link := tmp_path / "link").mkdir()
    (link / ".git").symlink_to(tmp_path / "second" / ".git")
    assert len({name, of(fork), of(claim), of(link)}) == 4
    assert files_holding(store, "hunter2") == []


def test_a_remote_and_a_first_commit_may_come_later(of, tmp_path):
    git(tmp_path, "init", "new")
    name = of(new := tmp_path / "new")
    commit(new)
    git(new, "remote", "add", "origin", URL)
    assert of(clone(new, tmp_path / "second")) == name
    git(new, "remote", "rename", "origin", "old")
    git(new, "remote", "add", "origin", "https://example.com/elsewhere")
    assert of(new) == name


def test_namespaces_named_by_path_carry_over_and_then_follow(of, api, tmp_path, store):
    one, two, three = (clone(api, tmp_path / name) for name in ("one", "two", "three"))
    for each in (api, one, two):
        fill(store, by_path(each))
    spool.put(store, by_path(three), new_capture("prompt", "s", text="Never push."))
    git(tmp_path, "clone", "shop/api", "local")
    assert of(tmp_path / "local") == by_path(api)
    for each in (api, one, two, three):
        assert of(each) == by_path(each) == of(each.rename(tmp_path / f"{each.name}-moved"))


def test_a_clone_finds_a_checkout_that_has_had_no_hook_since_it_was_named_by_path(of, api, tmp_path, store):
    git(api, "remote", "add", "origin", URL)
    with MemoryManager(store, namespace=by_path(api)) as mem:
        mem.long_term.namespace.write(lambda draft: draft.set_state("edited", f"Edit {api}/src/api/a.py"))
    assert of(clone(api, tmp_path / "second")) == by_path(api)


def test_a_folder_that_was_moved_before_it_was_linked_is_told_of_its_old_namespace(of, api, store):
    fill(store, by_path(api))
    moved, other = api.rename(api.with_name("service")), repository(store.parent / "other")
    with MemoryManager(store) as mem:
        told = [
            if_moved(mem.scope(of(each)), Whereabouts(folder=str(each), is_start=True))
            for each in (moved, other)
        ]
    assert (f"--use {by_path(api)}`" in told[0], told[1]) == (True, "")


def test_a_hook_with_no_git_on_its_path_hides_the_checkout_from_no_clone(of, api, tmp_path, monkeypatch):
    git(api, "remote", "add", "origin", URL)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        name = of(api)
    assert of(clone(api, tmp_path / "second")) == name


def test_a_submodule_has_its_own_and_moves_with_its_parent(of, api, tmp_path):
    library = repository(tmp_path / "library")
    git(api, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "lib")
    git(api / "lib", "remote", "set-url", "origin", URL)
    assert of(api) != of(api / "lib") == of(api.rename(tmp_path / "moved") / "lib")


def test_the_link_outlasts_run_and_a_restore_and_goes_with_erase(of, api, tmp_path, store, files_holding):
    name = of(api)
    moved = api.rename(tmp_path / "moved")
    shutil.rmtree(store / "run")
    with MemoryManager(store, namespace=name) as mem, MemoryManager(tmp_path / "restored") as restored:
        restored.restore(mem.backup(tmp_path / "backups").path)
        assert of(moved) == name == namespace_for(str(moved), tmp_path / "restored")
        assert "moved" not in "".join(mem.export())
        mem.erase()
    assert files_holding(store, name) == files_holding(store, str(moved)) == []
    assert of(moved) == by_path(moved)


def test_first_hooks_that_run_together_agree(of, api, tmp_path):
    clones = [clone(api, tmp_path / name) for name in ("one", "two")]
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(of, clones * 2))) == 1


def test_a_known_checkout_costs_no_process_and_no_heavy_import(of, api, store):
    program = (
        "import sys, pathlib; from memory.interfaces.hooks.project import namespace_for as of; "
        "print(of(sys.argv[1], pathlib.Path(sys.argv[2])), *{'subprocess', 'sqlite3'} & set(sys.modules))"
    )
    name = of(api)
    assert subprocess.check_output([sys.executable, "-c", program, api, store], text=True).split() == [name]


def test_first_sight_runs_nothing_that_the_repository_configures(of, api, tmp_path):
    of(clone(api, tmp_path / "known"))
    other, touch = repository(tmp_path / "other"), f"touch {tmp_path / 'ran'}; false"
    git(other, "remote", "add", "origin", URL)
    git(other, "remote", "add", "lazy", str(api))
    settings = {"remote.lazy.promisor": "true", "remote.lazy.uploadpack": touch, "core.fsmonitor": touch}
    for setting in (settings | {"core.pager": touch, "protocol.allow": "always"}).items():
        git(other, "config", *setting)
    assert of(other) == by_path(other)
    assert not (tmp_path / "ran").exists()


def test_the_user_sees_and_changes_a_checkouts_namespace(of, api, tmp_path, store, capsys):
    def project(folder, *words):
        assert not run(["project", str(folder), "--store", str(store), "--json", *words])
        return json.loads(capsys.readouterr().out)

    name, copy = of(api), shutil.copytree(api, tmp_path / "copy")
    assert project(copy)["shared_with"] == [str(api)]
    assert project(copy, "--separate")["namespace"] == of(copy) != name == of(api)
    assert project(copy, "--use", "team")["namespace"] == of(copy.rename(tmp_path / "moved")) == "team"
    assert of(api) == name
    assert project(api, "--list")["team"] == [str(tmp_path / "moved")]
