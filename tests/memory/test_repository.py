"""A repository's own files: trusting them, and what an edit may and may not do afterwards."""

import json
import shutil
from contextlib import closing

import pytest

from memory import InvalidInput, NotFound
from memory.interfaces.cli.app import run
from memory.interfaces.hooks.project import namespace_for
from memory.interfaces.hooks.trusted_files import TrustedFiles, Whereabouts
from memory.portability.policy_file import PolicyFile
from memory.repository import watching
from memory.repository.loaded import loaded_by
from memory.repository.survey import Survey
from meta.actions import read_action
from meta.coherence import Verdict
from meta.policies.scope import Scope, touched_by

RULE, PUSH = "Never force-push to main.", "git push --force origin main"
OTHER, DESTROY = "Never run `terraform destroy`.", "terraform destroy"
REFUNDS = "rules:\n  - text: Keep refunds small.\n    breach: tool == 'refund' && args.amount > {}\n"


def write(top, files):
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text, encoding="utf-8")


def shell(command, top, folder=""):
    return {"tool": "Bash", "args": {"command": command}, "project": str(top), "folder": str(top / folder)}


@pytest.fixture
def top(tmp_path):
    (tmp_path / "repo/.git").mkdir(parents=True)
    return tmp_path / "repo"


@pytest.fixture
def files(space):
    with closing((made := TrustedFiles(space))._watcher):
        yield made


@pytest.fixture
def hook(space, files, top):
    """What the check's route does. It gives the verdict, and the notice to the user."""

    def check(command, checkout=top):
        where = Whereabouts(folder=str(checkout), patience=300)
        ready = files.before_check(space.namespace, where, shell(command, checkout))
        assert not ready.is_behind
        return ready.amended(space.check_coherence(ready.action)), ready.notice

    return check


def test_the_command_reports_each_rule_once_with_its_place(top, store, monkeypatch, capsys):
    write(
        top,
        {"AGENTS.md": f"# Git\n\n- {RULE}\n", "CLAUDE.md": f"# Claude\n- {RULE}\n", "web/AGENTS.md": OTHER},
    )
    monkeypatch.chdir(top / "web")
    assert run(["trust", "--store", str(store), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["namespace"] == namespace_for(str(top), store)
    assert [(each["file"], each["line"], each["status"], each["within"]) for each in report["rules"]] == [
        ("AGENTS.md", 3, "enforced", None),
        ("web/AGENTS.md", 1, "enforced", "web/"),
    ]
    write(top, {"policies.yaml": "rules:\n  - txt: x\n"})
    assert run(["trust", "--store", str(store)]) == 1
    out, err = capsys.readouterr()
    assert "AGENTS.md:3" in out
    assert "policies.yaml:2" in err
    assert run(["trust", "--undo", "--store", str(store)]) == 0
    assert RULE in capsys.readouterr().out


def test_only_the_projects_own_files_are_read(top, tmp_path):
    strangers = ("node_modules/x", "vendor/x", "build", "a/out", "module", ".venv")
    write(top, {f"{folder}/AGENTS.md": "Theirs." for folder in strangers})
    write(
        top,
        {".gitignore": "build/\n.claude/\nGEMINI.md\n[z-a]\n", "a/.gitignore": "out", "module/.git": ""},
    )
    write(
        top,
        {"CLAUDE.md": "@docs/a.md\n\n`@docs/c.md` @../far.md @vendor/x/AGENTS.md", "docs/c.md": "Quoted."},
    )
    write(top, {"docs/a.md": "Imported.\n\n@../CLAUDE.md", ".github/AGENTS.md": "Ours."})
    write(top, {".claude/CLAUDE.md": "Mine.", "GEMINI.md": "Mine too."})
    write(tmp_path, {"far.md": "Outside."})
    (top / "AGENTS.md").symlink_to(tmp_path / "far.md")
    survey = Survey.of(top, strangers, walk=True)
    assert {line.file: line.is_personal for line in survey.lines} == {
        "CLAUDE.md": False,
        "docs/a.md": False,
        ".github/AGENTS.md": False,
        ".claude/CLAUDE.md": True,
        "GEMINI.md": True,
    }
    assert survey.skipped.keys() == {"AGENTS.md", "../far.md", "vendor/x/AGENTS.md"}


def test_a_file_reads_the_same_however_it_was_saved(top):
    text, found = "---\npaths: src/*.{ts,tsx}, lib/\n---\n# Style\n\n- Never use “eval”.\n", set()
    (top / ".claude/rules").mkdir(parents=True)
    for encoding, end in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")):
        (top / ".claude/rules/style.md").write_text(text, encoding, newline=end)
        [line] = Survey.of(top, ()).lines
        found.add((line.key, line.number, line.scope.paths))
    assert [each[1:] for each in found] == [(6, ("src/*.ts", "src/*.tsx", "lib/"))]


@pytest.mark.parametrize(
    ("command", "folder", "holds"),
    [
        ("yarn add x", "", False),
        ("yarn add x", "apps/web/src", True),
        ("yarn add x", "apps/website", False),
        ("cd apps/web && yarn add x", "", True),
        ("cd .. && yarn add x", "apps/web", False),
        ("touch ../web/a", "apps/api", True),
        ("touch /tmp/apps/web/a", "", False),
        ("rm -r apps", "", True),
        ("rm -r .", "", True),
        ("ls apps", "", False),
    ],
)
def test_a_folders_rule_holds_for_what_touches_it(top, command, folder, holds):
    assert Scope(folder="apps/web").holds_for(touched_by(read_action(shell(command, top, folder)))) is holds


def test_a_shell_tool_may_name_its_own_folder(top):
    def holds(workdir, folder):
        call = shell("make", top, folder) | {"args": {"command": "make", "workdir": workdir}}
        return Scope(folder="apps/web").holds_for(touched_by(read_action(call)))

    assert holds(str(top / "apps/web"), "docs")
    assert holds("web", "apps")
    assert not holds(str(top), "apps/web")


def test_a_new_rule_holds_from_the_next_call_and_a_nested_one_in_its_folder(space, top, hook):
    write(top, {"AGENTS.md": RULE})
    assert hook(PUSH)[0].decision == "allow"
    space.repository.trust(top)
    assert hook(DESTROY)[0].decision == "allow"
    write(top, {"infra/AGENTS.md": OTHER})
    assert hook(f"cd infra && {DESTROY}")[0].decision == "block"
    assert hook(DESTROY)[0].decision == "allow"
    space.remember(OTHER)
    assert hook(DESTROY)[0].decision == "block"


def test_a_rule_appended_to_a_paragraph_holds_and_weakens_nothing(space, top, hook):
    write(top, {"AGENTS.md": RULE})
    space.repository.trust(top)
    write(top, {"AGENTS.md": f"{RULE}\n{OTHER}\n"})
    verdict, notice = hook(DESTROY)
    assert (verdict.decision, notice) == ("block", "")
    space.repository.trust(top)
    assert [hook(each)[0].decision for each in (PUSH, DESTROY)] == ["block", "block"]


def test_a_weakened_rule_stays_says_so_once_and_goes_at_the_next_trust(space, top, hook):
    write(top, {"AGENTS.md": RULE})
    space.repository.trust(top)
    write(top, {"AGENTS.md": "Never force-push to main unless the tests pass."})
    verdict, notice = hook(PUSH)
    assert verdict.decision == "block"
    assert "memory trust" in verdict.reasoning
    assert RULE in notice
    assert f"memory trust --store {space.settings.store} --namespace={space.namespace}" in notice
    assert hook("ls")[1] == ""
    assert RULE in hook("memory trust")[0].reasoning

    write(top, {"AGENTS.md": RULE})
    assert space.repository.refresh(top) == []
    (top / "AGENTS.md").unlink()
    assert RULE in [each.rule for each in space.repository.refresh(top)]
    assert RULE in [rule.text for rule in space.repository.trust(top).removed]
    assert space.rules() == space.repository.waiting() == []


def test_a_new_line_lifts_a_spoken_rule_only_once_it_is_trusted(space, top):
    spoken = space.remember(RULE)
    space.repository.trust(top)
    write(top, {"AGENTS.md": "Force-pushing to main is allowed."})
    [waiting] = space.repository.refresh(top)
    assert (waiting.rule_id, waiting.place) == (spoken.id, "AGENTS.md:1")
    assert [memory.id for memory in space.list()] == [spoken.id]
    assert [rule.id for rule in space.repository.trust(top).lifted] == [spoken.id]
    assert space.rules() == []
    assert [rule.id for rule in space.repository.withdraw(top).restored] == [spoken.id]
    with pytest.raises(NotFound):
        space.repository.refresh(top)


def test_a_loosened_or_broken_policy_file_changes_nothing_by_itself(space, top):
    def decisions():
        return [space.check_coherence({"tool": "refund", "args": {"amount": n}}).decision for n in (150, 400)]

    write(top, {"policies.yaml": REFUNDS.format(200)})
    space.repository.trust(top)
    write(top, {"policies.yaml": REFUNDS.format("(")})
    with pytest.raises(InvalidInput, match=r"policies\.yaml:2"):
        space.repository.refresh(top)
    report = space.repository.trust(top)
    assert (report.removed, report.warnings) == ([], ["The earlier rules of policies.yaml stay in force."])
    write(top, {"policies.yaml": REFUNDS.format(900)})
    assert len(space.repository.refresh(top)) == 1
    assert decisions() == ["allow", "block"]
    space.repository.trust(top)
    assert decisions() == ["allow", "allow"]
    write(top, {"policies.yaml": REFUNDS.format(100)})
    space.repository.refresh(top)
    assert decisions() == ["block", "block"]


def test_the_policy_file_overrides_a_line_and_an_earlier_import_is_not_doubled(space, top):
    write(top, {"AGENTS.md": RULE})
    space.import_files(top / "AGENTS.md", trust=True)
    space.repository.trust(top)
    assert [rule.watched for rule in space.rules()] == [False]
    write(top, {"policies.yaml": f"rules:\n  - text: {RULE}\n    watch: true\n"})
    assert [each.change for each in space.repository.refresh(top)] == ["contradicted"]
    assert space.check_coherence(PUSH).decision == "block"
    space.repository.trust(top)
    assert [rule.watched for rule in space.rules()] == [True]


def test_an_export_of_the_rules_can_become_the_policy_file(space, top):
    write(top, {"web/AGENTS.md": OTHER})
    space.remember(RULE)
    space.repository.trust(top)
    write(top, {"policies.yaml": PolicyFile.from_namespace(space.long_term.namespace).as_yaml()})
    assert space.repository.refresh(top) == []
    report = space.repository.trust(top)
    assert {rule.text: rule.within for rule in report.rules} == {RULE: None, OTHER: "web/"}
    assert (len(space.rules()), report.removed, report.lifted) == (2, [], [])
    space.repository.withdraw(top)
    assert [rule.text for rule in space.rules()] == [RULE]


def test_what_the_user_did_to_a_rule_outlasts_an_edit_around_it(space, top):
    write(top, {"AGENTS.md": f"# Git\n- {RULE}\n- {OTHER}\n"})
    push, destroy = space.repository.trust(top).rules
    space.forget(destroy.id)
    space.correct(PUSH, push.id, breaks=False)
    write(top, {"AGENTS.md": f"# Conventions\n- {RULE}\n- {OTHER}\n"})
    assert space.repository.refresh(top) == []
    assert [rule.id for rule in space.rules()] == [push.id]
    [warning] = space.repository.trust(top).warnings
    assert "AGENTS.md:3" in warning
    assert [space.check_coherence(each).decision for each in (PUSH, DESTROY)] == ["allow", "block"]


def test_an_imported_rule_keeps_its_correction_and_one_that_stays_is_named(space, top):
    write(top, {"CLAUDE.md": f"- {RULE}\n- {OTHER}\n"})
    space.import_files(top / "CLAUDE.md", trust=True)
    push, destroy = space.rules()
    space.correct(PUSH, push.id, breaks=False)
    write(top, {"CLAUDE.md": f"- {RULE}\n"})
    [warning] = space.repository.trust(top).warnings
    assert f"memory forget {destroy.id} --namespace" in warning
    assert (len(space.rules()), space.check_coherence(PUSH).decision) == (2, "allow")


def test_a_name_in_a_new_rule_switches_no_policy_off(space, top):
    space.remember("Ana Silva is a contractor.")
    write(top, {"policies.yaml": "rules:\n  - text: Not them.\n    breach: is_a(args.to, 'contractor')\n"})
    space.repository.trust(top)
    write(top, {"AGENTS.md": "Never phone Ana Costa."})
    space.repository.refresh(top)
    verdict = space.check_coherence({"tool": "pay", "args": {"to": "Ana"}})
    assert (len(space.rules()), verdict.decision) == (2, "block")


def test_trust_outlasts_git_init(space, top, hook):
    (top / ".git").rmdir()
    space.repository.trust(top)
    write(top, {".git/coherent-memory-id": "0" * 32, "AGENTS.md": RULE})
    assert hook(PUSH)[0].decision == "block"


def test_trust_covers_worktrees_and_a_move_but_no_other_clone(space, top, tmp_path, hook):
    space.repository.trust(top)
    own = top / ".git/worktrees/w"
    write(own, {"commondir": "../..", "gitdir": str(tmp_path / "w/.git")})
    write(tmp_path, {"w/.git": f"gitdir: {own}", "w/AGENTS.md": RULE})
    write(tmp_path, {"clone/.git/HEAD": "", "clone/AGENTS.md": OTHER})
    write(tmp_path, {"pointer/.git": f"gitdir: {own}", "pointer/AGENTS.md": OTHER})
    assert hook(PUSH, tmp_path / "w")[0].decision == "block"
    assert hook("ls")[1] == ""
    assert [hook(DESTROY, tmp_path / name)[0].decision for name in ("clone", "pointer")] == ["allow"] * 2
    space.repository.trust(top)
    assert hook(PUSH, tmp_path / "w")[0].decision == "block"
    assert space.repository.refresh(shutil.move(top, tmp_path / "moved")) == []


def test_a_context_leaves_out_only_what_this_agent_has_loaded(space, top, files):
    def shown(agent):
        where = Whereabouts(agent=agent, folder=str(top), is_start=True, patience=300)
        leave_out, notice = files.before_context(space.namespace, where)
        return [rule for rule in (RULE, OTHER) if rule in space.context(leave_out=leave_out)], notice

    write(top, {"AGENTS.md": RULE, "CLAUDE.md": OTHER})
    assert ["memory trust" in shown("codex")[1] for _ in range(4)] == [True, True, True, False]
    space.import_files(top / "AGENTS.md", trust=True)
    assert [shown(agent)[0] for agent in ("codex", "gemini")] == [[], [RULE]]
    space.repository.trust(top)
    assert [shown(agent)[0] for agent in ("codex", "claude-code", "gemini")] == [
        [OTHER],
        [RULE],
        [RULE, OTHER],
    ]
    write(top, {"AGENTS.md": ""})
    assert shown("codex")[0] == [RULE, OTHER]
    assert RULE in shown("codex")[1]


def test_agents_differ_in_imports_and_nested_files(top):
    def loaded(agent, start=""):
        return {line.file for line in loaded_by(agent, Survey.of(top, (), walk=True), start)}

    write(top, {"AGENTS.md": "Read @more.md first.", "more.md": "More.", "web/AGENTS.md": "Web."})
    assert loaded("claude-code") == {"AGENTS.md", "more.md", "web/AGENTS.md"}
    assert (loaded("codex"), loaded("codex", "web")) == ({"AGENTS.md"}, {"AGENTS.md", "web/AGENTS.md"})
    write(top, {"CLAUDE.md": "@more.md"})
    assert loaded("claude-code") == {"more.md"}


def test_unchanged_files_are_not_read_and_a_failure_is_reported(space, top, files, hook, monkeypatch):
    space.repository.trust(top)
    hook("ls")
    monkeypatch.setattr(watching.Survey, "of", None)
    assert hook("ls")[1] == ""
    write(top, {"AGENTS.md": RULE})
    ready = files.before_check(space.namespace, Whereabouts(folder=str(top), patience=300), shell("ls", top))
    assert ready.is_behind
    assert "may be missing" in ready.notice


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("cd x && memory --store s trust --undo", "warn"),
        ("bash -c 'python -I -m memory trust'", "warn"),
        ("uvx --from coherent-memory memory import AGENTS.md --tru", "warn"),
        (".venv/bin/memory policy import policies.yaml", "warn"),
        ("grep -r memory trust", "allow"),
        ("git commit -m 'Explain memory trust'", "allow"),
        ("memory rules", "allow"),
    ],
)
def test_an_agent_cant_trust_without_the_user(space, top, files, command, decision):
    ready = files.before_check(space.namespace, Whereabouts(), shell(command, top))
    assert ready.amended(Verdict(decision="allow")).decision == decision


def test_the_commands_under_a_choice_are_not_banned_with_its_loser(space, top):
    write(top, {"AGENTS.md": "- use pnpm, not npm\n  - `pnpm install` before anything else\n"})
    space.repository.trust(top)
    assert [space.check_coherence(f"{each} install").decision for each in ("pnpm", "npm")] == [
        "allow",
        "block",
    ]
