import io
import json
import zipfile
from pathlib import Path

from memory.importers import import_stream

FILES = Path(__file__).parent / "files"


def column(report, *names):
    rows = [tuple(record.get(name) for name in names) for record in report.preview]
    return rows if len(names) > 1 else [row[0] for row in rows]


def records(report):
    return [record | {"source": None} for record in report.preview]


def lines(*values):
    return "\n".join(map(json.dumps, values))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def load(mem, name, content, **options):
    data = content.encode() if isinstance(content, str) else content
    return import_stream(mem.long_term, io.BytesIO(data), name, **options)


def texts(mem, **filters):
    return sorted(memory.text for memory in mem.list(**filters))
