"""The commands and their options."""

import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from foldwise.errors import CannotWrite, StudyError, printable

BAD_INPUT, INTERRUPTED = 2, 130

TABLE_OPTIONS = {
    "target": "The column to predict: its name, its position from 0, or `last`.",
    "effort": "`quick`, `normal` or `thorough`: how many models and fits. Default: `normal`.",
    "group": "The column whose rows stay on one side of every split, or `none`.",
    "time": "The column that orders the rows; the study then tests forward in time.",
    "test": "An outside test file, or a sheet of the same workbook.",
    "labels": "A second file with the target, joined by the samples' names.",
    "weights": "The column of case weights.",
    "site": "The column of hospitals, labs or batches; the study then also leaves out one at a time.",
    "positive": "The positive class.",
    "task": "`classification` or `regression`.",
    "sheet": "The sheet of a workbook.",
    "encoding": "The encoding of a file that is neither Unicode nor Windows-1252, such as `cp1250`.",
    "catalog": "The SAS catalog with a SAS file's value labels.",
    "decimal": "The decimal mark, `.` or `,`, where the numbers could be read either way.",
    "dates": "`day_first` or `month_first`, where the dates could be read either way.",
}
REPEATABLE_OPTIONS = {
    "drop": "A column to leave out.",
    "keep": "A column to use although the audit would leave it out.",
    "categorical": "A column of numbers to treat as categories.",
    "missing": "Another spelling of a missing value, such as `-999`, or `age=99` for one column.",
    "ordinary": "A value that is real, although it looks like a code for a missing one.",
    "subgroups": "A column by whose levels, or quartiles, to break down the results.",
}
TRANSPOSE = click.option("--transpose", is_flag=True, default=None, help="The samples are the file's columns.")
STUDY_OPTIONS = {
    "name": "The report's folder under reports/.",
    "measure": "The headline measure, such as `auc`.",
    "seed": "The seed of every random draw.",
}


def _options(texts: dict[str, str], multiple: bool = False) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for name, text in reversed(texts.items()):
            command = click.option(f"--{name}", help=text + " Repeatable." * multiple, multiple=multiple)(command)
        return command

    return decorate


def _source(command: Any) -> Any:
    for decorate in (_options(STUDY_OPTIONS), _options(REPEATABLE_OPTIONS, multiple=True), _options(TABLE_OPTIONS)):
        command = decorate(command)
    return click.argument("source")(TRANSPOSE(command))


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="foldwise")
def foldwise() -> None:
    """Which model is better on your data, and whether the difference can be trusted.

    \b
    foldwise run data.csv --target y
    foldwise run study.yaml

    Exit status: 0 when done; 1 when a cell failed (the report is still written); 2 on a bad study or data file.
    """


@foldwise.command()
@_source
@click.option("--cores", "-c", type=click.IntRange(min=1), help="The cores to use. Default: all.")
@click.option("--profile", multiple=True, help="A Snakemake profile: `slurm`, or a folder. Repeatable; later ones win.")
@click.argument("snakemake_flags", nargs=-1, type=click.UNPROCESSED)
def run(
    source: str, cores: int | None, profile: tuple[str, ...], snakemake_flags: tuple[str, ...], **options: Any
) -> None:
    """Run a study, and write its report.

    SOURCE is a study file, a data file, or the name of a bundled set. Flags after `--` go to Snakemake.
    """
    from foldwise.jobs.launch import run_study

    sys.exit(run_study(source, _given(options), cores, profile, snakemake_flags)[1])


@foldwise.command()
@_source
@click.option("--output", "-o", type=click.Path(dir_okay=False), help="The file to write. Default: NAME.yaml.")
def init(source: str, output: str | None, **options: Any) -> None:
    """Write a data file's study, to edit."""
    from foldwise.cli.init import write_starter

    path = write_starter(source, _given(options), None if output is None else Path(output))
    click.echo(f"Wrote {path}. Edit it, and give it to `foldwise run`.")


@foldwise.command()
@_source
def check(source: str, **options: Any) -> None:
    """Validate, audit the data and list the cells; fit nothing."""
    from foldwise.cli.check import describe
    from foldwise.jobs.session import Session

    click.echo(describe(Session().open(source, _given(options))))


@foldwise.command()
@_source
@click.option("--dataset", help="Needed where the study has several.")
@click.option("--model", help="The model to save. Default: the recommended one.")
@click.option("--output", "-o", required=True, type=click.Path(path_type=Path), help="The file to write.")
@click.option("--cores", "-c", type=click.IntRange(min=1), help="The cores to run the study on. Default: all.")
def fit(source: str, dataset: str | None, model: str | None, output: Path, cores: int | None, **options: Any) -> None:
    """Fit a study's recommended model on all rows, and save it."""
    from foldwise.jobs.save_model import save_model

    click.echo("\n".join(["", *map(printable, save_model(source, _given(options), dataset, model, output, cores))]))


@foldwise.command()
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("data", type=click.Path(path_type=Path))
@click.option("--id", "ids", multiple=True, help="A column to copy to the output. Repeatable.")
@click.option("--output", "-o", type=click.Path(path_type=Path), help="The file to write. Default: standard output.")
@_options({name: TABLE_OPTIONS[name] for name in ("sheet", "encoding")})
@click.option("--labels", type=click.Path(path_type=Path), help="A file of more columns, joined by the samples' names.")
@click.option("--catalog", type=click.Path(path_type=Path), help=TABLE_OPTIONS["catalog"])
@click.option("--transpose/--no-transpose", "transposed", default=None, help="Default: as in the training file.")
@click.option("--trust", is_flag=True, help="Open a model that holds a pickle, which can run any code.")
def predict(model: Path, data: Path, ids: tuple[str, ...], output: Path | None, trust: bool, **options: Any) -> None:
    """Print a saved model's predictions for the rows of DATA, as CSV."""
    from foldwise.jobs.predict import predict_file, write_predictions
    from foldwise.saved.model import load

    frame, remarks = predict_file(load(model, trust), data, ids, **_given(options))
    for remark in remarks:
        click.echo(f"foldwise: {printable(remark)}", err=True)
    write_predictions(frame, output)


@foldwise.command()
@_source
@click.option("--dataset", help="Needed where the study has several.")
@click.option("--scheme", help="Needed where the dataset has several.")
def export(source: str, dataset: str | None, scheme: str | None, **options: Any) -> None:
    """Print a study's test predictions as long CSV."""
    from foldwise.jobs.export import export as predictions_of
    from foldwise.jobs.session import Session
    from foldwise.report.spreadsheet import write_csv

    frame, absent = predictions_of(Session().open(source, _given(options)), dataset, scheme)
    write_csv(frame, sys.stdout.buffer)
    if absent:
        click.echo(f"foldwise: left out, as failed or not yet fitted: {', '.join(absent)}.", err=True)
        sys.exit(1)


@foldwise.command()
@click.argument("predictions")
@click.option("--truth", help="The column of true values in a wide table, which has one column per model.")
@_options({name: TABLE_OPTIONS[name] for name in ("group", "positive", "task")} | STUDY_OPTIONS)
@click.option("--scores", help="`higher` or `lower`: the file has datasets × models, and such scores are better.")
@click.option("--weights", help="The column of case weights.")
@click.option("--drop", multiple=True, help="A column to leave out. Repeatable.")
@click.option(
    "--reverse", multiple=True, help="A model whose low values mean the positive class, or `none`. Repeatable."
)
@click.option("--measures", multiple=True, help="A measure to show beside the headline. Repeatable.")
@click.option("--alpha", help="The level of every verdict. Default: 0.05.")
@click.option("--margin", help="Call two models equivalent within this.")
@click.option("--control", help="Compare each model with this one alone.")
@click.option("--threshold", help="Call a row positive when its probability is above this.")
def compare(predictions: str, **options: Any) -> None:
    """Write the report from predictions, or a table of scores, made elsewhere."""
    from foldwise.jobs.compare import compare_file

    compare_file(Path(predictions), _given(options))


@foldwise.command()
@click.argument("studies", nargs=-1, required=True)
@_options(REPEATABLE_OPTIONS, multiple=True)
@_options(TABLE_OPTIONS | STUDY_OPTIONS)
@TRANSPOSE
@click.option("--dry-run", "-n", is_flag=True, help="Only say how much would go.")
def clean(studies: tuple[str, ...], dry_run: bool, **options: Any) -> None:
    """Free the cached results that none of STUDIES uses."""
    from foldwise.jobs.session import Session
    from foldwise.jobs.upkeep import clean as remove_unused

    session = Session()
    if not dry_run:
        session.lock()
    count, size = remove_unused([session.open(study, _given(options)) for study in studies], dry_run)
    click.echo(f"{'Would remove' if dry_run else 'Removed'} {count:,} unused files ({size / 1e6:,.1f} MB).")


@foldwise.command()
def schema() -> None:
    """Print the study file's JSON schema, for editors."""
    import json

    from foldwise.settings.schema import study_schema

    click.echo(json.dumps(study_schema(), indent=1))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # this process computes little, and idle BLAS threads spin
    try:
        try:
            foldwise(prog_name="foldwise", standalone_mode=False)
        finally:
            sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(INTERRUPTED)
    except (StudyError, CannotWrite) as error:
        click.echo(f"foldwise: {error}", err=True)
        sys.exit(BAD_INPUT if isinstance(error, StudyError) else 1)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python writes again as it ends
        if not isinstance(error, BrokenPipeError):
            click.echo(f"foldwise: {error.filename or 'cannot write the output'}: {error.strerror or error}.", err=True)
        sys.exit(1)
