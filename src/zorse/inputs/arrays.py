"""Ready-made features: the xlsa17 benchmark files, or NumPy's .npz."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from zorse.errors import ZorseError


@dataclass(frozen=True)
class Arrays:
    features: np.ndarray
    labels: list[str]
    semantics: dict[str, np.ndarray] | None = None
    unseen: list[str] | None = None
    tested: np.ndarray | None = None


def holds_arrays(path: Path) -> bool:
    return path.suffix.lower() in (".npz", ".mat") or (path / "att_splits.mat").is_file()


def read(path: Path) -> Arrays:
    found = _npz(path) if path.suffix.lower() == ".npz" else _xlsa17(path)
    features = found.features
    if features.ndim != 2 or len(features) != len(found.labels) or features.dtype.kind not in "fiu":
        raise ZorseError(
            f"{path} has {len(found.labels)} labels, but features of {features.shape}."
        )
    for row in np.flatnonzero(~np.isfinite(features).all(1)):
        raise ZorseError(f"{path}: item {row + 1} ({found.labels[row]}) holds NaN or infinity.")
    return found


def _npz(path: Path) -> Arrays:
    try:
        with np.load(path, allow_pickle=False) as saved:
            return Arrays(saved["features"], saved["labels"].astype(str).ravel().tolist())
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise ZorseError(f"{path} must hold the plain arrays 'features' and 'labels'.") from error


def _mat(path: Path, *names: str) -> list[Any]:
    from scipy import io

    try:
        saved = io.loadmat(str(path), variable_names=names)
        return [saved[name] for name in names]
    except KeyError as error:
        raise ZorseError(f"{path} lacks {error}.") from error
    except (OSError, ValueError, IndexError, NotImplementedError, io.matlab.MatReadError) as error:
        raise ZorseError(f"Cannot read {path}: it is missing, or no MATLAB 5 file.") from error


def _xlsa17(path: Path) -> Arrays:
    """Its places count from 1. Its own validation split is not used: some releases lack one."""
    folder = path if path.is_dir() else path.parent
    splits = folder / "att_splits.mat"
    source = folder / "res101.mat" if path in (folder, splits) else path
    features, labels = _mat(source, "features", "labels")
    vectors, cells, *places = _mat(
        splits, "att", "allclasses_names", "trainval_loc", "test_seen_loc", "test_unseen_loc"
    )
    names = np.array([str(np.ravel(cell)[0]).strip() for cell in cells.ravel()])
    y, trained, seen, unseen = (each.ravel().astype(int) - 1 for each in (labels, *places))
    used = np.concatenate([trained, seen, unseen])
    fits = used.max() < len(y) == features.shape[1] and y.max() < len(names) == vectors.shape[1]
    if not fits or min(used.min(), y.min()) < 0:
        raise ZorseError(f"{source} and {splits} differ in their numbers of items or classes.")
    for both in np.intersect1d(y[trained], y[unseen]):
        raise ZorseError(f"{splits}: the class {str(names[both])!r} is both seen and unseen.")
    used = np.unique(used)
    return Arrays(
        features.T[used],
        names[y[used]].tolist(),
        dict(zip(names.tolist(), vectors.T, strict=True)),
        np.unique(names[y[unseen]]).tolist(),
        np.isin(used, np.concatenate([seen, unseen])),
    )
