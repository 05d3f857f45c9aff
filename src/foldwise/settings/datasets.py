"""A dataset's settings, and what is known of it once it is read."""

from typing import Annotated, Any, Literal

from pydantic import Field

from foldwise.settings.base import Count, Names, Positive, Settings, Share, TaskName, Text

BUNDLED = (
    *("breast_w", "german_credit", "glass", "house_votes", "ionosphere", "letter"),
    *("segment", "sonar", "soybean", "spambase", "vehicle", "vowel"),
)
SCIKIT_LEARN = ("diabetes", "digits", "iris", "wine")
GENERATORS = ("ringnorm", "threenorm", "twonorm", "waveform")
BUILT_IN = (*BUNDLED, *SCIKIT_LEARN, *GENERATORS)

FILE_KEYS = ("path", "test", "labels", "catalog")
"""The settings that name a file."""

Cost = Annotated[float, Field(ge=0)]


class Source(Settings):
    """The settings that shape the table, and so enter the cache key."""

    type: str | None = None
    """A bundled set or a generator. Default: the dataset's name, unless `path` is given."""
    path: str | None = None
    """The data file, relative to the study file. A pattern with `*` makes one dataset per file."""
    openml: Count | None = None
    """The number of an OpenML dataset, in place of `path`. It is downloaded once, and then cached."""
    labels: str | None = None
    """A second file with the target and other columns. Its rows are joined by the samples' names."""
    transpose: bool = False
    """The samples are the file's columns, and the features its rows."""
    target: int | Text | None = None
    """The column to predict: its name, or its position from 0 (`-1` or `last` is the last)."""
    task: TaskName | None = None
    """Default: regression for a numeric target that has fractions or over 30 values, or is a count."""
    group: Text | None = None
    """The column whose rows stay on one side of every split. `none` splits rows freely, copies too."""
    time: Text | None = None
    """The column that orders the rows, for `forward` and for `window`."""
    weights: Text | None = None
    """The column of case weights, such as a survey's, for fits and measures."""
    site: Text | None = None
    """The column of hospitals, labs or batches, which no model sees. Adds the scheme `sites`, and results by site."""
    subgroups: Names = ()
    """Columns by whose levels, or quartiles, the results are broken down."""
    test: str | None = None
    """A second file, or a sheet of the same workbook, that is the outside test set."""
    drop: Names = ()
    """Columns to leave out; `*` matches any text."""
    keep: Names = ()
    """Columns to use although the audit would leave them out."""
    categorical: Names = ()
    """Columns to treat as categories although they look like numbers."""
    missing: Names = ()
    """More spellings of a missing value, such as `-999`, or `age=99` for one column."""
    ordinary: Names = ()
    """Values that are real although they look like codes for a missing value, such as `-999`, or `age=99`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where the file leaves open whether `1,234` is a fraction or a thousand."""
    dates: Literal["day_first", "month_first"] | None = None
    """The order of day and month, where the file leaves open what `01/02/2024` is."""
    encoding: Text | None = None
    """The encoding of a file that is neither Unicode nor Windows-1252, such as `cp1250`."""
    sheet: Text | None = None
    """The sheet of a workbook, or the object in an `.RData` file."""
    catalog: str | None = None
    """The SAS catalog (`.sas7bcat`) that holds a SAS file's value labels."""
    rows: Count | None = None
    """Generators: training rows (300)."""
    test_rows: Annotated[int, Field(ge=0)] | None = None
    """Generators: fresh test rows (3,000). Other data: hold out this many last rows as the outside test set."""


class DatasetSettings(Source):
    positive: Text | None = None
    """The positive class of two. Default: `1`, `true`, `yes` and the like, else the rarer class."""
    views: dict[Text, Names] = Field(default_factory=dict)
    """Named sets of columns for a model's `view`, such as `{sound: ["ac_*"]}`."""
    threshold: Share | None = None
    """Call a row positive when its probability is above this."""
    costs: dict[Text, Cost | dict[Text, Cost]] | None = None
    """`{false_positive: 1, false_negative: 5}`, a cost per true class, or `{truth: {predicted: cost}}`."""
    priors: dict[Text, Positive] | None = None
    """The class shares where the model will be used, if they differ from the table's."""
    resampling: Names | None = None
    """The study's schemes that apply to this dataset. Default: all."""
    draws: Annotated[int, Field(ge=1, le=1000)] = 1
    """Generators: independent datasets to draw, which show each scheme's bias and spread."""


class Request(Source):
    """All that reading one table needs. Its files are absolute paths; `test` may name a sheet."""

    seed: int = 0
    """Generators draw from this and `draw`."""
    draw: int = 0
    score_columns: tuple[str, ...] = ()
    """Columns of `column` references: moved to `Table.aside` where the table has them."""
    fold_columns: tuple[str, ...] = ()
    """Columns of `given` schemes: moved to `Table.aside`, as codes in natural order, where the table has them."""
    without_suspects: bool = False
    """Leave out the suspected target leaks, which makes the dataset's twin."""


class Finding(Settings):
    """One thing that the audit found."""

    level: Literal["warning", "note"]
    message: str


class Summary(Settings):
    """What planning and the report need to know of a table."""

    task: TaskName
    target: str
    rows: int
    """Without the outside test rows."""
    test_rows: int = 0
    features: tuple[str, ...]
    """The names of `Table.columns`."""
    categorical: int = 0
    missing_values: int = 0
    classes: tuple[str, ...] = ()
    class_counts: tuple[int, ...] = ()
    positive: str | None = None
    """The default positive class, where there are two."""
    group: str | None = None
    """The group column, if any."""
    groups: int | None = None
    """How many groups, named or of copies, the `rows` form; None where rows are split freely."""
    label_varies_in_group: bool = False
    time: str | None = None
    weights: str | None = None
    """The column of case weights, if any."""
    site: str | None = None
    sites: tuple[str, ...] = ()
    """The names of the sites that the `rows` come from."""
    subgroups: tuple[str, ...] = ()
    aside: dict[str, int] = Field(default_factory=dict)
    """Each column of `Table.aside`, with its number of distinct values."""
    left_out: dict[str, str] = Field(default_factory=dict)
    """Each column that no model sees, with the reason."""
    suspects: dict[str, str] = Field(default_factory=dict)
    """Each feature that may leak the target, with the reason. A twin has none: its `left_out` names them."""
    findings: tuple[Finding, ...] = ()
    credit: str | None = None
    details: dict[str, Any] = Field(default_factory=dict)
    """How the file was read, such as its format and its shape before anything was left out."""
