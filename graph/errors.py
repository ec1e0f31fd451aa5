"""The tree of errors. Everything that the library raises derives from `Error`."""


class Error(Exception):
    """Base of every Coherent Memory error."""


class InvalidInput(Error, ValueError):
    """An argument was refused. Nothing was changed."""


class NotFound(Error, LookupError):
    """This namespace holds nothing with that id or name."""


class PermissionDenied(Error):
    """The caller's authority is too low for this change."""


class StoreError(Error):
    """The store could not be opened, read or written."""


class IncompatibleStore(StoreError):
    """The path is not a store, its journal is gone or elsewhere, or a newer release wrote it."""


class DamagedStore(StoreError):
    """Something in the journal is not as it was written. `repair` saves the rest."""

    @classmethod
    def of(cls, what: str) -> "DamagedStore":
        return cls(f"{what} is damaged. Restore a backup, or save all that is sound with `memory repair`.")


class EmbedderMismatch(StoreError):
    """The stored vectors come from another embedder; `memory reindex` replaces them."""


class ModelUnavailable(Error):
    """A model, or the optional package that runs it, could not be loaded."""
