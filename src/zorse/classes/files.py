"""Class files: a name a line, YAML, or a table of descriptions and attributes."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from zorse import tables
from zorse.classes.definition import Class
from zorse.errors import ZorseError

_FIELDS = {"description": "descriptions", "descriptions": "descriptions", "examples": "examples"}
_REMARKS = ("remark", "remarks", "note", "notes", "comment", "comments")


def read(path: Path, encoding: str | None = None) -> list[Class]:
    if path.suffix.lower() in (".yaml", ".yml", ".json"):  # JSON is YAML too
        return _from_yaml(path, encoding)
    if tables.is_table(path):
        return _from_table(tables.read(path, encoding))
    return [Class(name) for name in tables.names(path, encoding)]


class _Loader(yaml.BaseLoader):
    """Every scalar stays text, so that a class may be called "no" or "007"."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        for key, times in Counter(str(key.value) for key, _ in node.value).items():
            if times > 1:
                raise yaml.YAMLError(f"{key!r} is given twice")
        return super().construct_mapping(node, deep)


def _from_yaml(path: Path, encoding: str | None) -> list[Class]:
    try:
        content = yaml.load("".join(tables.lines(path, encoding)), _Loader) or []
    except (yaml.YAMLError, RecursionError) as error:
        raise ZorseError(f"{path}: {' '.join(str(error).split())}") from error
    if isinstance(content, str):
        raise ZorseError(f"{path} must be a list of names, or map each name to its description.")
    entries = content if isinstance(content, list) else [{k: v} for k, v in content.items()]
    return [_from_entry(entry, path) for entry in entries]


def _from_entry(entry: Any, path: Path) -> Class:
    if not isinstance(entry, dict):
        return Class(entry)
    if len(entry) == 1 and "name" not in entry:
        ((name, known),) = entry.items()
    else:
        name, known = entry.get("name"), {k: v for k, v in entry.items() if k != "name"}
    if not isinstance(known, dict):
        known = {"descriptions": known}
    if strange := [key for key in known if key.casefold() not in _FIELDS]:
        raise ZorseError(f"{path}: {name!r} has {strange[0]!r}. Use descriptions and examples.")
    fields: dict[str, Any] = {_FIELDS[key.casefold()]: value or () for key, value in known.items()}
    return Class(name, **fields)


def _from_table(table: tables.Table) -> list[Class]:
    if not table.columns:
        return []
    names = table.find("name", "class", "label")
    if names is None and len(table.columns) == 1:
        raise ZorseError(f"{table.path} needs the header 'name'. A .txt file needs no header.")
    names = names or table.columns[0]
    described = table.find("description", "descriptions")
    others = (names, described, *map(table.find, _REMARKS))
    traits = [column for column in table.columns if column not in others]
    if any(re.fullmatch(r"[-\d.,\s]+", trait) for trait in traits):
        raise ZorseError(f"{table.path} needs a header that names each attribute in words.")
    classes = []
    for row in table.rows():
        name = str(row.get(names) or "").strip()
        if traits and name.casefold() in ("total", "totals", "sum"):
            raise ZorseError(f"{table.path} has a row {name!r}, which is no class. Remove it.")
        description = str(row.get(described or "") or "").strip()
        attributes = {
            trait.strip(): table.number(row, trait, f"class {name!r}") for trait in traits
        }
        classes.append(Class(name, description or (), attributes=attributes))
    return classes
