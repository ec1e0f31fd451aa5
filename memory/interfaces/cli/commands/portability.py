"""`memory export | backup | restore | repair | migrate`."""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graph.errors import InvalidInput, StoreError
from memory.interfaces.cli.parsing import Arguments, Commands, open_manager
from memory.interfaces.cli.terminal import print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from collections.abc import Iterable

    from memory.portability.backup import Transfer


def add_commands(commands: Commands) -> None:
    parser = commands.add("export", export, "write a namespace as JSON Lines or as a MEMORY.md")
    parser.add_argument("file", nargs="?", type=Path, help="where to write (default: standard output)")
    parser.add_argument(
        "--format", choices=("jsonl", "markdown"), help="default: markdown for .md, else jsonl"
    )
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")

    parser = commands.add("backup", backup, "write a verified copy of the whole store")
    parser.add_argument("folder", type=Path, help="the folder that holds the backups")
    parser.add_argument("--keep", type=int, metavar="N", help="then remove all but this store's newest N")

    parser = commands.add("restore", restore, "make the store what a backup holds")
    parser.add_argument("file", type=Path, help="a file that `memory backup` wrote")
    parser.add_argument("--force", action="store_true", help="replace a store that holds memories")

    parser = commands.add("repair", repair, "copy all that is sound in a damaged store into a new one")
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("folder", nargs="?", type=Path, help="a new or empty folder for the repaired store")
    choice.add_argument(
        "--accept",
        action="store_true",
        help="in a repaired store, let checks allow again: one --namespace, or else all",
    )

    parser = commands.add("migrate", migrate, "copy the store into PostgreSQL, or from it into a folder")
    parser.add_argument("--to", required=True, metavar="TARGET", help="a postgresql:// URL, or a folder")
    parser.add_argument("--force", action="store_true", help="replace a target that holds memories")


def export(arguments: Arguments) -> None:
    path: Path | None = arguments.file
    require_new(path, force=arguments.force)
    by_name: Any = "markdown" if path and path.suffix.lower() == ".md" else "jsonl"
    with open_manager(arguments) as mem:
        lines = (line.encode() for line in mem.export(arguments.format or by_name))
        if path is None:
            sys.stdout.buffer.writelines(lines)
            return
        write_whole(path, lines)
    if arguments.json:
        print_json({"path": path})
    else:
        say(f"Exported namespace {mem.namespace!r} to {path}.")


def backup(arguments: Arguments) -> None:
    with open_manager(arguments) as mem, progress_bar("Namespaces") as progress:
        made = mem.backup(arguments.folder, keep=arguments.keep, progress=progress)
    removed = f" Older backups removed: {len(made.removed)}." if made.removed else ""
    _report(arguments, made, f"Wrote and verified {made.path}.{removed}")


def restore(arguments: Arguments) -> None:
    with open_manager(arguments) as mem, progress_bar("Namespaces") as progress:
        copied = mem.restore(arguments.file, overwrite=arguments.force, progress=progress)
    _report(arguments, copied, f"Restored {arguments.file}.")


def repair(arguments: Arguments) -> None:
    from graph.journal.sqlite import FILE_NAME
    from memory.portability import repairing

    if arguments.accept:
        return _accept_losses(arguments)
    made = repairing.repair(arguments.store, arguments.folder, namespace=arguments.namespace)
    if made.lost and not arguments.json:
        rows = [(each.namespace or "any", each.what, each.id or "", each.reads or "") for each in made.lost]
        print_table(("namespace", "damaged", "id", "now reads, perhaps wrongly"), rows)
    lines = [
        f"Saved {'all the rest' if made.lost else 'everything, and found no damage,'} in {made.path}. "
        "The original is unchanged.",
        f"Use it with --store {made.path}, or put it in the original's place with "
        f"`memory restore {made.path / FILE_NAME} --force`.",
    ]
    if any(each.affects_checks for each in made.lost):
        lines.append(
            "A rule may be among the losses, so checks in those namespaces can't give `allow`. "
            "State it again, then run `memory repair --accept`."
        )
    if any(each.affects_checks and each.namespace is None for each in made.lost):
        lines.append("Whole namespaces may be gone with their names. Checks in such a one allow everything.")
    return _report(arguments, made, "\n".join(lines))


def _accept_losses(arguments: Arguments) -> None:
    from memory.portability.repairing import accept_losses

    with open_manager(arguments) as mem:
        names = [arguments.namespace] if arguments.namespace else mem.namespaces()
        accepted = {name: lost for name in names if (lost := accept_losses(mem.scope(name)))}
    if arguments.json:
        print_json({"accepted": accepted})
    else:
        say(f"Accepted the losses of: {', '.join(accepted)}." if accepted else "No losses were waiting.")


def migrate(arguments: Arguments) -> None:
    from contextlib import closing

    from graph.storage import Storage
    from memory.portability.backup import replace_contents

    url = arguments.to if arguments.to.startswith(("postgresql://", "postgres://")) else None
    with (
        open_manager(arguments) as mem,
        progress_bar("Namespaces") as progress,
        tempfile.TemporaryDirectory(prefix="memory-migrate-") as worker,
    ):
        source = mem.long_term.namespace.storage.journal
        folder = Path(worker if url else arguments.to).expanduser()
        before = {name: source.head(name) for name in source.namespaces()}
        with closing(Storage(folder, postgres_url=url)) as target:
            copied = replace_contents(target, source, overwrite=arguments.force, progress=progress)
        if before != {name: source.head(name) for name in source.namespaces()}:
            raise StoreError("The source was written to during the copy. Stop its writers, and use --force.")
    advice = "Set MEMORY_POSTGRES_URL to use it." if url else f"Use it with --store {folder}."
    _report(arguments, copied, f"Copied and verified; the source is unchanged. {advice}")


def _report(arguments: Arguments, transfer: Transfer, message: str) -> None:
    if arguments.json:
        print_json(transfer)
    else:
        say(f"{message}\nNamespaces: {transfer.namespaces}. Journal entries: {transfer.entries}.")


def require_new(path: Path | None, *, force: bool) -> None:
    if path and path.exists() and not force:
        raise InvalidInput(f"{path} exists. Use --force to replace it.")


def write_whole(path: Path, lines: Iterable[bytes]) -> None:
    """A failure half-way leaves the old file as it was."""
    from graph.files import put_in_place
    from memory.portability.scratch import scratch_folder

    try:
        with scratch_folder(path.parent) as scratch:
            partial = scratch / path.name
            partial.touch(mode=0o600)
            with partial.open("wb") as file:
                file.writelines(lines)
            put_in_place(partial, path)
    except OSError as error:
        raise StoreError(f"Can't write {path}: {error.strerror}.") from error
