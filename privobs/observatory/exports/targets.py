"""Writing an export to the place that the user named. One that fails leaves what was there."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from privobs.errors import PrivobsError
from privobs.observatory.exports.dictionary import data_dictionary
from privobs.observatory.exports.folders import evidence_files
from privobs.observatory.exports.open_terms import open_terms_files
from privobs.observatory.exports.streams import FORMATS, stream_run
from privobs.store.database import Database
from privobs.store.runs import Run

FOLDER = "folder"
SCRATCH = ".privobs-"


def check_target(path: str | Path) -> str:
    """The format that the name asks for, if it can be written there. Call it before long work."""
    target = Path(path)
    ending = target.suffix.lower().removeprefix(".")
    is_folder = str(path).endswith(("/", os.sep)) or target.is_dir() or not (ending or target.exists())
    if not is_folder and ending not in FORMATS:
        endings = ", ".join(f".{ending}" for ending in FORMATS)
        raise PrivobsError(f"Cannot tell a format from {path}. End the name in {endings}, or in / for a folder.")
    check_writable(target if is_folder else target.parent)
    return FOLDER if is_folder else ending


def check_writable(folder: Path) -> None:
    nearest = next(place for place in (folder.absolute(), *folder.absolute().parents) if place.exists())
    try:
        TemporaryDirectory(prefix=SCRATCH, dir=nearest).cleanup()
    except OSError as error:
        raise PrivobsError(f"Cannot write to {nearest}: {error.strerror}. Choose another place.") from error


def export_run(database: Database, run: Run, path: str | Path, *, mask: bool = False) -> None:
    """A file gets its data dictionary beside it, as `NAME.dictionary.md`."""
    target, ending = Path(path), check_target(path)
    if ending == FOLDER:
        write_folder(target, evidence_files(database, run, mask=mask))
    else:
        write_file(target, stream_run(database, run, ending, mask=mask))
        dictionary = data_dictionary(run, FORMATS[ending].note, mask=mask)
        write_file(target.with_name(f"{target.name}.dictionary.md"), [dictionary.encode()])


def export_open_terms(database: Database, run: Run, path: str | Path, *, mask: bool = False) -> None:
    if check_target(path) != FOLDER:
        raise PrivobsError(f"Open Terms Archive's layout is a folder. End the name {path} in /.")
    write_folder(Path(path), open_terms_files(database, run, mask=mask))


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
