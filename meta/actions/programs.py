"""What common programs do with their arguments, from their manuals."""


def _listed(names: str) -> frozenset[str]:
    return frozenset(names.split())


SHELLS = _listed("bash sh zsh dash ksh fish su")
WRAPPERS = {
    "sudo": "-u -g -h -p -C -D --user --group",
    "doas": "-u",
    "env": "-u -C",
    "xargs": "-I -n -P -L -d -a -E -s",
    "nice": "-n",
    "timeout": "-s -k",
    "watch": "-n",
    "ssh": "-i -p -o -l -F -J",
    **dict.fromkeys(
        ("nohup", "time", "command", "builtin", "exec", "setsid", "stdbuf", "npx", "uvx", "busybox"), ""
    ),
}
"""Programs that run another, each with its flags that take a value."""
TAKES_OPERAND = _listed("timeout ssh")
"""Wrappers with one operand before the command."""
RUNNERS = _listed("uv poetry pipenv pdm bundle pnpm")
"""Programs whose `run` or `exec` is a wrapper."""
RUNNER_FLAGS = _listed(
    "--with --python -p --project --package --directory --extra --group --env-file --filter"
)
"""Their own flags that take a value."""
TASK_RUNNERS = _listed("make just task rake mise tox nox")
"""Programs whose operand names a recipe, which has its own flags."""
QUOTERS = _listed("echo printf grep egrep rg ag man which type whatis")
"""Their operands are text, not things done."""
READERS = QUOTERS | _listed(
    """cat less more head tail ls tree stat file wc diff cmp du df pwd cd find sort uniq cut jq awk sed test [
    uptime ps whoami date md5sum sha256sum realpath openssl source . pytest true sleep
    mypy pyright pylint flake8 shellcheck nl xxd hexdump basename dirname readlink"""
)
READING_SUBCOMMANDS = _listed(
    "status log diff show blame get describe list ls logs plan inspect ps grep fetch check lint"
)
WRITING_FLAGS = _listed("in-place fix write")
"""They make a program that otherwise reads change its files."""
INTERPRETERS = SHELLS | _listed("python node ruby")
"""They only read the script that is their first operand."""
COPIERS = _listed("cp rsync scp install ln")
"""They write only to their last operand."""
REMOVERS = _listed("rm rmdir unlink shred")
WRITERS = REMOVERS | _listed("mv tee touch truncate chmod chown chgrp mkdir patch vi vim nano ed")
INSTALLERS = _listed("pip npm pnpm yarn bun uv poetry cargo gem conda brew apt apt-get composer")
SQL_CLIENTS = _listed("psql mysql sqlite3 mongosh redis-cli")
PROGRAMS = (
    SHELLS
    | frozenset(WRAPPERS)
    | RUNNERS
    | READERS
    | COPIERS
    | WRITERS
    | SQL_CLIENTS
    | _listed(
        """git gh pip npm yarn bun cargo docker podman kubectl helm terraform tofu pulumi ansible aws
        gcloud az curl wget apt apt-get brew conda systemctl python node ruff
        dd mkfs tar mvn gradle eval pkill"""
    )
) - _listed(
    """more less time command type test file find sort cut watch date install patch which man head source
    touch sleep"""
)
"""Names that mark a text as a command. Those that are everyday words too are left out."""

GIT_COMMANDS = _listed("add commit push pull rebase merge reset revert stash clean checkout cherry-pick tag")
"""People name these without `git`."""

FLAGS = {
    "": {"f": "force"},
    "rm": {"r": "recursive", "R": "recursive"},
    "chmod": {"R": "recursive"},
    "chown": {"R": "recursive"},
    "git": {"d": "delete", "D": "delete force", "force-with-lease": "force force-with-lease"},
    "git add": {"A": "all"},
    "git commit": {"n": "no-verify", "a": "all"},
    "kubectl": {"n": "namespace", "A": "all-namespaces", "f": "filename"},
    "helm": {"n": "namespace", "f": "values"},
    "docker": {"v": "volumes", "a": "all"},
    "npm": {"g": "global"},
    "curl": {"k": "insecure", "f": "fail"},
    "sed": {"i": "in-place"},
    "perl": {"i": "in-place"},
}
"""The long names of flags, by program. The first row holds for any program."""

MEANINGS = {
    **dict.fromkeys(REMOVERS | {"git rm", "find -delete"}, "delete remove file"),
    **dict.fromkeys(
        ("git commit --no-verify", "git push --no-verify"), "skip bypass pre-commit hooks checks"
    ),
    **dict.fromkeys(("git commit --amend", "git rebase", "git filter-branch"), "rewrite history"),
    **dict.fromkeys(
        ("curl --insecure", "wget --no-check-certificate"), "disable skip TLS SSL certificate verification"
    ),
    **dict.fromkeys(("kill", "pkill", "killall"), "kill stop process"),
    **dict.fromkeys(
        ("pytest", "jest", "vitest", "mocha", "rspec", "phpunit", "tox", "nox", "ctest", "cargo nextest"),
        "test",
    ),
    **dict.fromkeys(
        ("ruff check", "eslint", "flake8", "pylint", "rubocop", "golangci-lint", "cargo clippy", "swiftlint"),
        "lint linter",
    ),
    **dict.fromkeys(
        ("black", "prettier", "gofmt", "rustfmt", "clang-format", "ruff format", "php-cs-fixer"),
        "format formatter",
    ),
    **dict.fromkeys(("mypy", "pyright", "tsc"), "type check typecheck checker"),
    "gh pr": "pull request",
    "gh create": "open submit",
    "chmod": "change file permissions",
    "chown": "change file ownership owner",
    "mv": "move rename",
}
"""What a program, perhaps with a subcommand or a flag, does in the words that a rule would use."""
