"""Running a function in a forked child, which has the parent's models and needs no start-up."""

import multiprocessing
import traceback
from contextlib import contextmanager

PATIENCE_SECONDS = 120
_FORKS = multiprocessing.get_context("fork")


@contextmanager
def child(work):
    """`work` gets its end of a pipe. This gives the other end's `send`, and a `receive` that can't hang."""
    ours, theirs = _FORKS.Pipe()

    def run():
        try:
            theirs.send(work(theirs))
        except BaseException:  # noqa: BLE001 - the parent raises it
            theirs.send(AssertionError(traceback.format_exc()))

    def receive():
        assert ours.poll(PATIENCE_SECONDS), "The child hangs."
        if isinstance(answer := ours.recv(), AssertionError):
            raise answer
        return answer

    process = _FORKS.Process(target=run)
    process.start()
    try:
        yield ours.send, receive
    finally:
        process.kill()
        process.join()


def in_child(work):
    with child(lambda _: work()) as (_, receive):
        return receive()
