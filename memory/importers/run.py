"""An import from start to end: find the files, read each, and store its entries in batches."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC
from pathlib import Path, PurePath
from typing import IO, Any

from click import unstyle

from graph.errors import InvalidInput
from graph.namespace import Progress
from graph.validation import MAX_NOTE_CHARACTERS
from memory.extras import MissingExtra
from memory.importers import formats, people, slack, sources
from memory.importers.decoding import as_text, lines_of
from memory.importers.items import BadRecord, Entry, Item, Notice, Skipped, Unreadable
from memory.importers.json_values import json_values
from memory.importers.keys import ImportKeys
from memory.importers.limits import MEGABYTE
from memory.importers.options import ImportOptions
from memory.importers.origin import Origin
from memory.importers.report import ImportReport, Tally
from memory.importers.storing import Storer
from memory.portability.export import load_export
from memory.tiers.long_term import LongTermMemory

BATCH = 64
BATCH_CHARACTERS = MEGABYTE
PathLike = str | os.PathLike[str]
Members = Path | sources.Member
Advance = Callable[[float], None]
"""Takes the share of a file that is done."""


def import_paths(
    long_term: LongTermMemory,
    paths: PathLike | Iterable[PathLike],
    *,
    progress: Progress | None = None,
    **options: Any,
) -> ImportReport:
    """Import files, folders and zip archives. `options` are the fields of `ImportOptions`.

    A bad record or file is listed in the report, and the rest is still imported. Running it again adds
    nothing twice. `progress` is given the bytes done and their total.
    """
    run = _Run(long_term, ImportOptions.of(**options))
    sizes = _files(paths, run.tally)
    done, total = 0, sum(sizes.values())
    for file, size in sizes.items():
        name = _printable(str(file))
        with run.problems_of(name), file.open("rb") as stream, sources.seekable(stream) as whole:
            members = file.absolute().parent.parent / slack.MEMBERS
            run.read(whole, name, _advance(progress, done, size, total), members)
        done += size
    return run.report()


def import_stream(
    long_term: LongTermMemory,
    stream: IO[bytes],
    name: str,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> ImportReport:
    """As `import_paths`, for an upload or a pipe. `name` is kept as the source, and hints at the format."""
    run, name = _Run(long_term, ImportOptions.of(**options)), _printable(name)
    with run.problems_of(name), sources.seekable(stream) as whole:
        size = whole.seek(0, io.SEEK_END)
        run.read(whole, name, _advance(progress, 0, size, size))
    return run.report()


@dataclass(frozen=True)
class _Run:
    long_term: LongTermMemory
    options: ImportOptions
    tally: Tally = field(default_factory=Tally)
    _people: dict[PurePath, dict[str, str]] = field(default_factory=dict)
    """The members of each Slack export."""

    def report(self) -> ImportReport:
        if advice := people.advice(self.tally.speakers, self.options):
            self.tally.warn(advice)
        return self.tally.report(dry_run=self.options.dry_run)

    @contextmanager
    def problems_of(self, name: str) -> Iterator[None]:
        try:
            yield
        except (InvalidInput, MissingExtra) as error:
            self.tally.fail(name, error.line if isinstance(error, Unreadable) else None, str(error))
        except OSError as error:
            self.tally.fail(name, None, error.strerror or str(error))

    def read(self, stream: IO[bytes], name: str, advance: Advance, members: Path | None = None) -> None:
        """`members` is where a Slack export would list its members, if this were a file of one."""
        advance(0)
        if sources.is_archive(stream):
            self._read_archive(stream, name, advance)
        elif sources.is_gzip(stream):
            with sources.gunzipped(stream) as file:
                self._read_file(file, name.removesuffix(".gz"), advance, members)
        else:
            self._read_file(stream, name, advance, members)
        advance(1)

    def _read_archive(self, stream: IO[bytes], name: str, advance: Advance, unpacked: int = 0) -> int:
        """Gives the bytes unpacked so far, which nested archives share a limit on."""
        members, is_outermost = sources.members_of(stream, name, self.tally, unpacked), not unpacked
        unpacked += sum(member.info.file_size for member in members)
        for place, member in enumerate(members):
            inner, step = _printable(f"{name}/{member.info.filename}"), _part_of(advance, place, len(members))
            with self.problems_of(inner), member.open() as file:
                if not sources.is_archive(file):
                    self._read_file(file, inner, step, member.slack_members())
                elif is_outermost and sources.is_chatgpt_part(PurePath(inner).name):
                    unpacked = self._read_archive(file, inner, step, unpacked)
                else:
                    raise Unreadable("an archive inside an archive is not opened. Unpack it first.")
        return unpacked

    def _read_file(self, stream: IO[bytes], name: str, advance: Advance, members: Members | None) -> None:
        size, origin = stream.seek(0, io.SEEK_END), Origin(PurePath(name), self.options)
        document = formats.recognise(stream, origin)
        self.tally.files[name] = document.format
        if document.format == "export":
            with as_text(stream, document.encoding) as text:
                self._load_export(lines_of(text), advance)
            return
        if document.format == "slack" and members:
            origin = replace(origin, people=self._people_in(members, origin.path.parent.parent))
        storer = Storer(self.long_term, self.options, self.tally)
        for batch in _batches(self._entries(formats.read(document, origin), name)):
            storer.store(batch)
            advance(stream.tell() / size)
        storer.finish()

    def _people_in(self, members: Members, export: PurePath) -> dict[str, str]:
        if export not in self._people:
            self._people[export] = {}
            with (
                self.problems_of(str(export / slack.MEMBERS)),
                suppress(FileNotFoundError),
                members.open("rb") if isinstance(members, Path) else members.open() as file,
                as_text(file, "utf-8") as text,
            ):
                listed = (each[1] for each in json_values(text, "") if not isinstance(each, BadRecord))
                self._people[export] = slack.names_of(listed)
        return self._people[export]

    def _load_export(self, lines: Iterable[str], advance: Advance) -> None:
        """Each memory keeps the authority that it had, so `trust` has no bearing."""
        loaded = load_export(
            self.long_term.namespace,
            lines,
            dry_run=self.options.dry_run,
            progress=lambda done, total: advance(done / (total or 1)),
        )
        self.tally.counts.update(stored=loaded.stored, already_there=loaded.already_there)
        self.tally.count_rules(loaded.rules)

    def _entries(self, items: Iterable[Item], name: str) -> Iterator[Entry]:
        """The good records, ready to store. A file that breaks off still gives those before the break."""
        keys, former_keys, is_empty = ImportKeys(), ImportKeys(), True
        with self.problems_of(name):
            for item in items:
                is_empty &= isinstance(item, Notice)
                match item:
                    case Entry():
                        was = item.formerly and item.formerly.with_request(
                            idempotency_key=former_keys.of(item.formerly)
                        )
                        yield self._labelled(replace(item, formerly=was), name, keys.of(item))
                    case BadRecord():
                        self.tally.fail(name, item.line, item.message)
                    case Skipped():
                        self.tally.skipped[item.what] += 1
                    case Notice():
                        self.tally.warn(f"{name} {item.message}")
            if is_empty:
                self.tally.warn(f"{name} holds no records.")

    def _labelled(self, entry: Entry, name: str, key: str) -> Entry:
        """Its key is made first, so that neither the store's zone nor a colour code changes it."""
        request, zone = entry.request, self.long_term.namespace.zone
        place = f"{name}:{entry.line}" if entry.line else name
        place += f" ({entry.section})" if entry.section else ""
        if entry.person:
            self.tally.speakers.add(entry.person)
        plain = unstyle(request.text)
        return entry.with_request(
            text=plain if plain.strip() else request.text,
            at=request.at.replace(tzinfo=zone).astimezone(UTC)
            if request.at and entry.is_local
            else request.at,
            idempotency_key=key,
            source=request.source or place[-MAX_NOTE_CHARACTERS:],
            tags=list(dict.fromkeys([*(request.tags or []), *(self.options.tags or [])])) or None,
        )


def _files(paths: PathLike | Iterable[PathLike], tally: Tally) -> dict[Path, int]:
    """Each file with its size. A path that is wrong stops the import before anything is stored."""
    listed = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if not all(isinstance(path, str | os.PathLike) and os.fspath(path) for path in listed):
        raise InvalidInput("paths: must be a path, or a list of paths")
    try:
        files = [file for path in listed for file in sources.files_under(Path(path).expanduser(), tally)]
        sizes = {file: file.stat().st_size for file in files}
    except OSError as error:
        raise InvalidInput(f"Can't read {error.filename}: {error.strerror}.") from error
    if not sizes:
        known = ", ".join(formats.SUFFIXES)
        raise InvalidInput(f"There is no file to import. A folder's files must end in {known} or .zip.")
    return sizes


def _batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    batch, size = list[Entry](), 0
    for entry in entries:
        batch.append(entry)
        size += len(entry.request.text)
        if len(batch) == BATCH or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _advance(progress: Progress | None, before: int, size: int, total: int) -> Advance:
    return lambda share: progress(before + round(size * share), total) if progress else None


def _part_of(advance: Advance, place: int, count: int) -> Advance:
    return lambda share: advance((place + share) / count)


def _printable(name: str) -> str:
    """A file's name may hold bytes that are not text."""
    return name.replace("\0", "").encode(errors="replace").decode().strip() or "input"
