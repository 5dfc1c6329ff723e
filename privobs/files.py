"""Writing to a place that the user named. A write that fails leaves what was there."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from privobs.errors import PrivobsError

SCRATCH = ".privobs-"


def check_writable(folder: Path) -> None:
    nearest = next(place for place in (folder.absolute(), *folder.absolute().parents) if place.exists())
    try:
        TemporaryDirectory(prefix=SCRATCH, dir=nearest).cleanup()
    except OSError as error:
        raise PrivobsError(f"Cannot write to {nearest}: {error.strerror}. Choose another place.") from error


def write_file(path: Path, chunks: Iterable[bytes]) -> None:
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=SCRATCH, dir=path.parent) as scratch:
        with (draft := Path(scratch, path.name)).open("wb") as file:
            file.writelines(chunks)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


def write_folder(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Adds to what the folder holds, and replaces only files of the same names."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=SCRATCH, dir=folder) as scratch:
        for name, body in files:
            (draft := Path(scratch, name)).parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(body)
        _move_into(Path(scratch), folder)


def _move_into(drafts: Path, folder: Path) -> None:
    for draft in drafts.iterdir():
        if draft.is_dir() and (folder / draft.name).is_dir():
            _move_into(draft, folder / draft.name)
        else:
            draft.replace(folder / draft.name)
