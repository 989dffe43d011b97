"""Errors whose message is one line, written for the person who has to act on it."""


class HandloopError(Exception):
    """Base of every error that handloop raises on purpose."""


class BadInputError(HandloopError, ValueError):
    """A frame, file or setting cannot be used. Nothing was changed."""


class ModelError(HandloopError):
    """A model file is missing, damaged or from a later release."""
