"""The files behind what was asked for: folders, archives and streams."""

from __future__ import annotations

import gzip
import io
import lzma
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, TypeVar, cast

from graph.errors import InvalidInput
from memory.importers import slack
from memory.importers.formats import SUFFIXES
from memory.importers.items import Unreadable
from memory.importers.limits import MAX_ARCHIVE_FILES, MAX_FILE_BYTES, MAX_UNZIPPED_BYTES, MEGABYTE
from memory.importers.report import Tally

AnyPath = TypeVar("AnyPath", bound=PurePath)
IN_MEMORY_BYTES = 16 * MEGABYTE
_NOT_NOTES = ("node_modules", "__pycache__", "__MACOSX", "site-packages")
_CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.json")
_BESIDE_CONVERSATIONS = ("chat.html", "user.json", "users.json")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError, ValueError, OSError)


def files_under(path: Path, tally: Tally) -> list[Path]:
    """A file itself, or a folder's files of known kinds. Links inside a folder are not followed."""
    if not path.exists():
        raise InvalidInput(f"{path} does not exist.")
    if not path.is_dir():
        return [path]
    found = []
    for folder, folders, names in os.walk(
        path, onerror=lambda e: tally.fail(str(e.filename), None, str(e.strerror))
    ):
        tally.skipped.update("hidden folders, and those of packages" for name in folders if _is_hidden(name))
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        for file in _wanted([Path(folder, name) for name in sorted(names)], tally):
            if file.is_file() and not file.is_symlink():
                found.append(file)
            else:
                tally.skipped["links and special files"] += 1
    return found


def _wanted(paths: Sequence[AnyPath], tally: Tally, *, only_chats: bool = False) -> list[AnyPath]:
    """Of ChatGPT's or Slack's export, only the conversations: the rest is account data and attachments."""
    chats = [path for path in paths if _CONVERSATIONS.fullmatch(path.name)]
    every = set(paths)
    slack_roots = {
        path.parent
        for path in paths
        if path.name in slack.CHANNEL_LISTS and path.parent / slack.MEMBERS in every
    }
    if only_chats or (chats and any(path.name in _BESIDE_CONVERSATIONS for path in paths)):
        wanted = chats
    else:
        known = (*SUFFIXES, ".zip")
        wanted = [path for path in paths if is_chatgpt_part(path.name)] or [
            path
            for path in paths
            if path.suffix.lower() in known and not _is_hidden(path.name)
            if not (path.parent in slack_roots and path.suffix == ".json")
        ]
    tally.skipped.update(["files of other kinds"] * (len(paths) - len(wanted)))
    return wanted


def is_chatgpt_part(name: str) -> bool:
    """OpenAI's privacy portal sends an archive of archives, of which these hold the conversations."""
    return name.startswith("Conversations__") and name.endswith(".zip")


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _NOT_NOTES


@contextmanager
def seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """The stream itself if it is an ordinary file at its start, and otherwise a temporary copy."""
    is_plain = isinstance(stream, io.BufferedReader | io.BytesIO) and stream.seekable() and not stream.tell()
    if is_plain and (size := stream.seek(0, io.SEEK_END)):
        _check_size(size)
        yield stream
        return
    with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as copy:
        while chunk := stream.read(MEGABYTE):
            copy.write(chunk)
            _check_size(copy.tell())
        yield copy


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Unreadable(f"a file may have at most {MAX_FILE_BYTES // MEGABYTE:,} MB. Split it.")


def is_archive(stream: IO[bytes]) -> bool:
    stream.seek(0)
    return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def is_gzip(stream: IO[bytes]) -> bool:
    stream.seek(0)
    return stream.read(3) == b"\x1f\x8b\x08"


@contextmanager
def gunzipped(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    stream.seek(0)
    with ExitStack() as stack:
        with _damage_reported():
            whole = stack.enter_context(seekable(cast("IO[bytes]", gzip.GzipFile(fileobj=stream, mode="rb"))))
        yield whole


@dataclass(frozen=True, slots=True)
class Member:
    """A file in an archive. Its name is only ever shown, never used as a path."""

    archive: zipfile.ZipFile
    info: zipfile.ZipInfo

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        # Python bounds the output of each step of inflating, and not of the other methods.
        if self.info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("this archive uses an unusual compression. Unpack it first.")
        with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as copy:
            with _damage_reported(), self.archive.open(self.info) as packed:
                shutil.copyfileobj(packed, copy)  # zipfile gives no more than the stated size
            yield copy

    def slack_members(self) -> Member | None:
        """The list of an export lies beside its channels' folders."""
        with suppress(KeyError):
            name = PurePosixPath(self.info.filename).parent.parent / slack.MEMBERS
            return Member(self.archive, self.archive.getinfo(str(name)))
        return None


def members_of(stream: IO[bytes], name: str, tally: Tally, unpacked: int = 0) -> list[Member]:
    """`unpacked` counts the bytes that the archive around this one has given."""
    with _damage_reported():
        archive = zipfile.ZipFile(stream)
    if len(archive.infolist()) > MAX_ARCHIVE_FILES:
        raise Unreadable(f"an archive may hold at most {MAX_ARCHIVE_FILES:,} files")
    files = {
        PurePosixPath(info.filename): info for info in archive.infolist() if not info.filename.endswith("/")
    }
    if PurePosixPath("[Content_Types].xml") in files or PurePosixPath("mimetype") in files:
        raise Unreadable("this is an office document. Save it as CSV, text or PDF.")
    only_chats = is_chatgpt_part(PurePath(name).name)
    wanted = [files[path] for path in _wanted(sorted(files), tally, only_chats=only_chats)]
    if unpacked + sum(info.file_size for info in wanted) > MAX_UNZIPPED_BYTES:
        raise Unreadable(f"an archive may unpack to at most {MAX_UNZIPPED_BYTES // MEGABYTE:,} MB")
    if not wanted and not only_chats:
        raise Unreadable("this archive holds no file of a known kind")
    return [Member(archive, info) for info in wanted]


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except _ZIP_ERRORS as error:
        raise Unreadable(f"this archive is damaged or has a password: {error}") from error
