import sys
from collections.abc import Iterator
from contextlib import contextmanager


class ZorseError(ValueError):
    """Something that the caller can put right. The message says what, and how."""


class MissingExtra(ModuleNotFoundError):
    """The message holds the command that installs it."""


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Around the imports that an extra provides."""
    try:
        yield
    except ImportError as error:
        # Where zorse is installed, pip takes that one and adds only the extra's packages.
        command = f'{sys.executable} -m pip install "zorse[{name}]"'
        message = f"This needs the {name} extra ({error}). Run: {command}"
        raise MissingExtra(message, name=error.name) from error
