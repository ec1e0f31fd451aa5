"""Named sequences of steps, and how often each has worked."""

from pydantic import StrictBool

from graph.records import Authority
from graph.validation import Name, Note, QueryText, Request, Share, Tags
from memory.interfaces.calls import Limit
from memory.interfaces.http.access import CurrentKey, ReadAccess, WriteAccess, api_router, written_by
from memory.interfaces.http.paging import Page
from memory.procedures import Procedure, ProcedureSteps

router = api_router("procedures")


class NewProcedure(Request):
    name: Name
    steps: ProcedureSteps
    description: Note | None = None
    tags: Tags | None = None
    authority: Authority | None = None
    """The default is the key's."""


class Task(Request):
    task: QueryText
    k: Limit = 3
    min_score: Share | None = None


class Outcome(Request):
    procedure: Name
    """Its name or id."""
    success: StrictBool


@router.get("/procedures")
def list_procedures(mem: ReadAccess, page: Page) -> list[Procedure]:
    """The current procedures, newest first."""
    return mem.procedures.list()[page]


@router.post("/procedures")
def learn_procedure(body: NewProcedure, mem: WriteAccess, key: CurrentKey) -> Procedure:
    """Store a procedure. New steps under a known name supersede the old ones."""
    return mem.procedures.learn(**written_by(key, body))


@router.post("/procedures/find")
def find_procedures(body: Task, mem: ReadAccess) -> list[Procedure]:
    """The procedures that best fit a task."""
    return mem.procedures.find(**dict(body))


@router.post("/procedures/outcomes")
def record_outcome(body: Outcome, mem: WriteAccess) -> Procedure:
    """Count one run of a procedure."""
    return mem.procedures.record(**dict(body))
