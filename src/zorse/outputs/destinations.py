"""Refusing now what would otherwise fail, or destroy something, after the work."""

from collections.abc import Iterable
from pathlib import Path

from zorse.errors import ZorseError


def check(written: Iterable[Path | None], read: Iterable[Path | None], overwrite: bool) -> None:
    paths = list(filter(None, written))
    inputs = [path for path in read if path and path.exists()]
    if len({path.resolve() for path in paths}) < len(paths):
        raise ZorseError(f"Two outputs name the same file, {paths[0]}.")
    for path in paths:
        if not path.parent.is_dir() or (path.exists() and not path.is_file()):
            raise ZorseError(f"Cannot write {path}: it must be a file in a folder that exists.")
        if path.exists() and any(map(path.samefile, inputs)):
            raise ZorseError(f"{path} is an input of this command. Write to another file.")
        if path.exists() and not overwrite:
            raise ZorseError(f"{path} exists. Choose another name, or add --overwrite.")
