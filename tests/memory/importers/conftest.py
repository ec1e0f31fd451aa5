import io

import pytest

from memory import MemoryManager
from memory.importers import import_stream
from tests.memory.importers.helpers import FILES


@pytest.fixture(scope="module")
def long_term(tmp_path_factory):
    with MemoryManager(tmp_path_factory.mktemp("readers")) as mem:
        yield mem.long_term


@pytest.fixture
def read(long_term):
    def dry_run(name, content=None, **options):
        content = (FILES / name).read_bytes() if content is None else content
        data = content.encode() if isinstance(content, str) else content
        return import_stream(long_term, io.BytesIO(data), name, dry_run=True, **options)

    return dry_run
