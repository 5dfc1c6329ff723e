"""`privobs validate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from privobs.cli._arguments import READ, FormatOption, JsonOption, KeysOption, may_name_a_run, open_database
from privobs.cli._terminal import print_json
from privobs.errors import PrivobsError

if TYPE_CHECKING:
    from privobs.findings.statistics.estimates import Statistic
    from privobs.findings.validation import Score

app = typer.Typer()

HEADINGS = ["Measurement", "Language", "Labelled", "Correct", "TP", "TN", "FP", "FN"]
SHARES = ("accuracy", "precision", "recall", "f1")


@app.command(rich_help_panel=READ)
def validate(
    subject: Annotated[str, typer.Argument(metavar="RUN|SHEET", help="A run, or a labelled sheet.")] = "latest",
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The sheet to write: .xlsx or .csv.")] = None,
    size: Annotated[int, typer.Option(min=1, max=50_000, help="How many sites to draw.")] = 100,
    seed: Annotated[int, typer.Option(help="The same seed draws the same sites.")] = 0,
    keys: KeysOption = None,
    other: Annotated[str | None, typer.Option("--run", help="Hold the labels against another run.")] = None,
    format: FormatOption = "text",
    as_json: JsonOption = False,
) -> None:
    """Draw a sample of a run into a sheet for you to label; or, given that sheet, print how accurate the run is."""
    from privobs.cli._formats import print_as
    from privobs.findings.exports.targets import write_sheet
    from privobs.findings.labelling import COLUMNS, WRONG_PAGE, draw_sample
    from privobs.findings.validation import score_sheet
    from privobs.store.runs import find_run

    database = open_database()
    if subject.isdecimal() or (may_name_a_run(subject) and not Path(subject).is_file()):
        if other:
            raise PrivobsError("--run goes with a labelled sheet.")
        run = find_run(database, subject)
        output = output or Path(f"validation-{run.id}.xlsx")
        write_sheet(output, COLUMNS, rows := draw_sample(database, run, size, seed, keys or ()))
        print(f"Wrote {len(rows):,} rows to {output}. Under `truth`, write yes, no, {WRONG_PAGE} or the right value.")
        print(f"Then run `privobs validate {output}`.")
        return
    validation = score_sheet(database, Path(subject), keys or (), find_run(database, other) if other else None)
    if as_json:
        print_json(validation.scores)
        return
    title = f"Run {validation.run_id}, with 95% intervals. Rows without a label, left out: {validation.unlabelled:,}"
    if format == "csv":
        headings = [*map(str.lower, HEADINGS), *(name + end for name in SHARES for end in ("", "_low", "_high"))]
    else:
        headings = [*HEADINGS, *map(str.capitalize, SHARES)]
    print_as(format, title, headings, (_row(score, format == "csv") for score in validation.scores), validation.notes)


def _row(score: "Score", is_bare: bool) -> list[Any]:
    name = score.measurement if score.value is None else f"{score.measurement} = {score.value}"
    counts = score.true_positives, score.true_negatives, score.false_positives, score.false_negatives
    cells = (cell for share in SHARES for cell in _cells(getattr(score, share), is_bare))
    return [name, score.lang, score.labelled, score.correct, *counts, *cells]


def _cells(share: "Statistic | None", is_bare: bool) -> list[Any]:
    if not (share and share.measured):
        return [None] * 3 if is_bare else ["–"]
    return (
        [share.value, share.low, share.high] if is_bare else [f"{share.value:.3f} ({share.low:.2f}–{share.high:.2f})"]
    )
