"""Errors that a user can put right. The command line prints them as one line."""


class InputError(ValueError):
    """A file or an option cannot be used. The message names the cause."""


class DataUnavailableError(InputError):
    """A data set is not on this machine and could not be fetched."""
