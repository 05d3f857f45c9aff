"""Which items of TRIPOD+AI the report answers, and which only the author can."""

from collections.abc import Iterator

from foldwise.report.display_table import DisplayTable, texts
from foldwise.report.results import Results
from foldwise.report.sections.section import Section

_DATA, _METHODS, _ANSWER = "The data, and what was done to them", "Methods", "The answer"
# Item: its topic, where the report answers it, and what is left to the author.
_ITEMS = {
    "1, 2": ("Title and abstract", "", "Write both."),
    "3, 4": ("Background and aims", "", "Say who the model is for, why it is needed, and what inequalities are known."),
    "5": ("Source and dates of the data", "", "Say where and when they were gathered, and whom they stand for."),
    "6": ("Setting and participants", "", "Give the setting, who could take part, and any treatment."),
    "7": ("Preparing the data", _DATA, "Add any cleaning done before foldwise read the file."),
    "8": ("The outcome", "", "Define it, and say when, by whom and how blindly it was judged."),
    "9a": ("Choice of predictors", f"{_DATA}; {_METHODS}", "Say why these columns were in the file."),
    "9b, 9c": ("Measuring the predictors", "", "Define each, and say how, when and by whom it was measured."),
    "10": ("Sample size", f"{_ANSWER}: what to do next", "Say how the size came about, and why it is enough."),
    "11": ("Missing data", _DATA, "Say why values are missing."),
    "12a–c": ("Splits, coding, models and tuning", _METHODS, "Say why you tried these models."),
    "12d, 23b": ("Differences between sites", "", "Name a site column, or say that there was one site."),
    "12e": ("Measures and comparisons", _METHODS, "Say why the headline measure suits the use."),
    "12f, 24": ("Updating a model", "", "Report any, if you evaluate a model made elsewhere."),
    "12g, 22": ("The model itself", "The file that foldwise fit saves", "Say how others can get it."),
    "13": ("Unequal classes", f"{_METHODS}: balance and calibrate, where a model has them", "Give your reason."),
    "14": ("Fairness", "", "Say what you did about it. Naming subgroups breaks the results down."),
    "15": ("Output and threshold", f"{_ANSWER}; {_METHODS}", "Justify the threshold."),
    "16, 20c": ("Training against test data", "", "Say how an outside test set differs, if there is one."),
    "17–19": (
        "Ethics, open science and public involvement",
        "",
        "Give approval, funding, interests, protocol, registration, access to data and code, and who was involved.",
    ),
    "20a, 21": ("Numbers of participants and events", _DATA, "Add those excluded before the file was made."),
    "20b": ("Who the participants are", "", "Describe them."),
    "23a": ("Performance, with intervals", f"{_ANSWER}; the leaderboard; every measure; the curves", ""),
    "25, 26": ("Interpretation and limits", f"{_ANSWER}: what could make this wrong", "Compare earlier studies."),
    "27": (
        "Use in practice, and next steps",
        "",
        "Say who would use it, how to treat poor input, and what comes next.",
    ),
}


def sections(results: Results) -> Iterator[Section]:
    if not results.datasets or results.table("estimates").empty:
        return
    items = dict(_ITEMS)
    if any(results.table("subgroups")["by"].notna()):
        items["14"] = ("Fairness", "The results by subgroup", "Say what you did about any difference.")
    if any(dataset.summary.site for dataset in results.datasets):
        items["12d, 23b"] = ("Differences between sites", "The results by site", "Say what may lie behind them.")
    if len(results.table("participants")):
        items["20b"] = ("Who the participants are", "The table of participants", "Add what the file does not hold.")
    columns = [("Item", texts(items))] + [
        (title, texts(item[place] for item in items.values()))
        for place, title in enumerate(("Topic", "In this report", "Left to you"))
    ]
    opening = (
        "Medical journals ask a study of a prediction model to follow the TRIPOD+AI checklist (Collins and others, "
        "BMJ 2024;385:e078378). This is a guide to it by item number, and no substitute for its own wording."
    )
    table = DisplayTable("", "tripod", "TRIPOD+AI, item by item", "", columns)
    yield Section("checklist", "For a medical journal: TRIPOD+AI", [opening, table], is_folded=True)
