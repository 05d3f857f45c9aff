"""The answer, in plain sentences."""

import math
from collections.abc import Iterator

import pandas as pd

from foldwise.report import rounding
from foldwise.report.designs import scheme_phrase, why_no_verdict
from foldwise.report.leaderboard import Leaderboard
from foldwise.report.mean_ranks import MeanRanks, win_rows
from foldwise.report.names import counted, label, listed, printable
from foldwise.report.prose import name, names
from foldwise.report.results import Results

_OUTCOMES = {
    "better": "is better than",
    "worse": "is worse than",
    "equivalent": "is equivalent, within the margin, to",
    "unclear": "cannot be told apart from",
    "untested": "was not tested against",
}
_ROLES = {"xgboost": "the reference", "prior": "which ignores every feature"}
_GAINS = {
    "better": "helped",
    "worse": "hurt",
    "equivalent": "made no difference beyond the margin to",
    "unclear": "made no clear difference to",
}
_WINNERS = {
    "bagging": "bagging won for",
    "boosting": "boosting won for",
    "equivalent": "they were equivalent for",
    "unclear": "neither clearly won for",
}
_CONTESTS = {
    "bagging vs single": "Bagging did better than the single learner on",
    "boosting vs single": "Boosting did better than the single learner on",
    "bagging vs boosting": "Bagging did better than boosting on",
}


def of_dataset(results: Results, by_scheme: list[Leaderboard]) -> list[str]:
    """Paragraphs on the first scheme, and on the outside test set. The first is the headline."""
    first = by_scheme[0]
    failures = results.problems("failed")
    failed = failures[(failures["dataset"] == first.dataset.name) & failures["scheme"].isin(("", first.scheme.name))]
    missing = [model for model in dict.fromkeys(failed["model"]) if model and model not in first.estimates]
    paragraphs = [headline(first)]
    if first.estimates:
        paragraphs += [
            verdict(first),
            " ".join(_references(results, first)),
            " ".join(_ensembles(results, first)),
            *(_validation(first, other) for other in by_scheme[1:] if other.scheme.type == "fixed"),
            f"This leaves out {names(missing)}, which failed." if missing else "",
            f"It leaves out {names(first.undefined)}, with no {first.label}." if first.undefined else "",
        ]
    return [paragraph for paragraph in paragraphs if paragraph]


def headline(board: Leaderboard) -> str:
    dataset, under = name(board.dataset.name), scheme_phrase(board.scheme)
    if not board.estimates:
        if not board.undefined:
            return f"No model finished on {dataset} under {under}."
        reason = printable(next(iter(board.undefined.values()))).rstrip(".")
        return f"No model's {board.label} is defined on {dataset} under {under}: {reason or 'see the notes'}."
    best, wanted = board.best, board.dataset.judging.measure
    under += f", which gives no {label(wanted)} here" * (board.measure != wanted)
    if len(board.estimates) == 1:
        return f"The {board.label} of {name(best)} on {dataset} is {_estimate(board, best)}, under {under}."
    leaders = [model for model in board.estimates if board.shares_best_value(model)]
    subject = f"{names(leaders)} {'has' if len(leaders) == 1 else 'share'} {board.superlative}"
    trust = ""
    if board.is_tested and board.anchor == best:
        trust = _trust(len(board.related(best, "worse")) == len(board.estimates) - 1)
    return f"{subject} on {dataset}: {_estimate(board, best)}, under {under}.{trust}"


def _trust(beats_all: bool) -> str:
    return " It is a clear winner." if beats_all else " There is no clear winner."


def verdict(board: Leaderboard) -> str:
    if len(board.estimates) < 2:
        return "There is no other model to compare it with." if board.estimates else ""
    best, second = list(board.estimates)[:2]
    lead = f"{name(best)} leads the next best, {name(second)}, by {_gap(board, best, second)}."
    sentences = [] if board.shares_best_value(second) else [lead]
    if not board.is_tested:
        return " ".join([*sentences, why_no_verdict(board.scheme)])
    anchor, count = board.anchor, len(board.estimates) - 1
    subject = "It" if sentences else name(anchor)
    if anchor == board.dataset.judging.control:
        sentences.append(f"Models were tested only against the control, {name(anchor)}.")
        subject = "The control"
    relations = {model: board.contrast(anchor, model).relation for model in board.estimates if model != anchor}
    for relation in ("worse", "unclear", "equivalent", "better", "untested"):
        if models := [model for model in relations if relations[model] == relation]:
            sentences.append(f"{subject} {_OUTCOMES[relation]} {_whom(_OUTCOMES[relation], models, count)}.")
            subject = "It"
    if board.related(anchor, "unclear"):
        sentences.append("Models that cannot be told apart may still differ: more rows could show it.")
    return " ".join(sentences)


def _whom(phrase: str, models: list[str], others: int) -> str:
    if len(models) == others > 2:
        return f"any of the other {others} models" if phrase == _OUTCOMES["unclear"] else f"all {others} other models"
    return names(models, 12)


def _references(results: Results, board: Leaderboard) -> Iterator[str]:
    best = board.best
    for kind, role in _ROLES.items():
        for other in results.models_of_type(kind):
            if other not in board.estimates or len(board.estimates) < 2:
                continue
            if board.shares_best_value(other):
                yield f"No model does better than {name(other)}, {role}."
                continue
            relation = board.contrast(best, other).relation
            yield (
                f"{name(best)} {_OUTCOMES[relation]} {name(other)}, {role}: {board.value(best)} against "
                f"{board.value(other)}, a lead of {_gap(board, best, other)}."
            )


def _ensembles(results: Results, board: Leaderboard) -> Iterator[str]:
    rows = results.rows("bagging_vs_boosting", board.dataset.name, board.scheme.name)
    for column, opening, phrases in (
        ("bagging_verdict", "Bagging", _GAINS),
        ("boosting_verdict", "Boosting", _GAINS),
        ("verdict", "Between bagging and boosting,", _WINNERS),
    ):
        learners = {phrase: rows.loc[rows[column] == verdict, "learner"] for verdict, phrase in phrases.items()}
        if clauses := [f"{phrase} {names(group)}" for phrase, group in learners.items() if len(group)]:
            yield f"{opening} {', and '.join(clauses)}."


def _validation(first: Leaderboard, fixed: Leaderboard) -> str:
    winner = first.best
    if winner not in fixed.estimates:
        return f"{name(winner)} has no {fixed.label} on the outside test set."
    sentence = (
        f"On the outside test set, which had no part in that choice, the {fixed.label} of {name(winner)} is "
        f"{_estimate(fixed, winner)}."
    )
    if fixed.shares_best_value(winner):
        return sentence + (" No model does better there." if len(fixed.estimates) > 1 else "")
    outcome = _OUTCOMES[fixed.contrast(winner, fixed.best).relation]
    return (
        f"{sentence} There it {outcome} {name(fixed.best)}, which has {fixed.superlative}, {fixed.value(fixed.best)}."
    )


def _estimate(board: Leaderboard, model: str) -> str:
    return _with_interval(board, board.value(model), board.interval(model))


def _gap(board: Leaderboard, model: str, other: str) -> str:
    lead = board.lead(model, other)
    places = board.places_of([lead])
    gap = rounding.number(lead.difference, places)
    if round(lead.difference, places) == 0:
        gap = f"under {rounding.number(10.0**-places, places)}"
    return _with_interval(board, gap, rounding.interval(lead.low, lead.high, places))


def _with_interval(board: Leaderboard, value: str, interval: str) -> str:
    return f"{value} ({board.level} interval {interval})" if interval else value


def across(results: Results, rankings: list[MeanRanks]) -> list[str]:
    """Paragraphs on the ranks under the first scheme that has them. The first is the headline."""
    ranked = [ranking for ranking in rankings if len(ranking.mean_ranks) > 1]
    paragraphs = []
    for ranking in (each for each in ranked if each.scheme == ranked[0].scheme):
        paragraphs += _of_ranking(results, ranking)
    if ranked and (wins := win_rows(results).get(ranked[0].scheme)) is not None:
        paragraphs.append(" ".join([*_of_wins(wins), "These counts go by the estimates alone, and are no test."]))
    return [paragraph for paragraph in paragraphs if paragraph]


def _of_ranking(results: Results, ranking: MeanRanks) -> list[str]:
    (best, rank), *_ = ranking.mean_ranks.items()
    leaders = [model for model, other in ranking.mean_ranks.items() if math.isclose(other, rank)]
    others = list(ranking.mean_ranks)[1:]
    opening = (
        f"Over {counted(ranking.datasets, 'dataset')}, {names(leaders)} {'has' if len(leaders) == 1 else 'share'} the "
        f"best mean rank in {label(ranking.measure)}: {rank:.1f} among {len(ranking.mean_ranks)} models, "
        f"under {scheme_phrase(results.schemes[ranking.scheme])}."
    )
    apart, tested = ranking.told_apart(), ranking.tested()
    relations = {
        _OUTCOMES["better"]: [model for model in others if {best, model} in apart],
        _OUTCOMES["unclear"]: [model for model in others if {best, model} in tested - apart],
    }
    clauses = [f"{phrase} {_whom(phrase, models, len(others))}" for phrase, models in relations.items() if models]
    tests = f"Across datasets, {name(best)} {', and '.join(clauses)}." if clauses else ""
    if all({best, model} in tested for model in others):
        opening += _trust(len(relations[_OUTCOMES["better"]]) == len(others))
    records = [
        f"{name(best)} does better than {name(other)}, {role}, on {record[0]} of them and worse on {record[1]}."
        for kind, role in _ROLES.items()
        for other in results.models_of_type(kind)
        if (record := ranking.record(best, other))
    ]
    return [opening, " ".join(filter(None, [ranking.friedman, tests, printable(ranking.note)])), " ".join(records)]


def _of_wins(wins: pd.DataFrame) -> Iterator[str]:
    for comparison, opening in _CONTESTS.items():
        parts = [
            f"{row['wins']} of {row['wins'] + row['ties'] + row['losses']}{' datasets' * (place == 0)} "
            f"for {name(row['learner'])}"
            for place, row in enumerate(wins[wins["comparison"] == comparison].to_dict("records"))
        ]
        if parts:
            yield f"{opening} {listed(parts)}."


def of_schemes(results: Results) -> list[str]:
    """For each generator that was drawn many times, the range of the schemes' bias."""
    table = results.table("scheme_bias").dropna(subset="bias")
    table = table[(table["measure"] == "error") & ~table["model"].isin(results.models_of_type("prior"))]
    paragraphs = []
    for generator, rows in table.groupby("generator", sort=False):
        ends = rows.groupby("scheme", sort=False)["bias"].agg(["min", "max"]).round(3)
        ranges = [
            f"{' to '.join(dict.fromkeys(rounding.number(end, 3, '+') for end in pair))} under {name(scheme)}"
            for scheme, *pair in ends.itertuples(name=None)
        ]
        draws = counted(rows["draws"].max(), "dataset")
        paragraphs.append(f"Over {draws} from {name(generator)}, the bias is {listed(ranges, 20)}.")
    return ["The true error is known here, so each scheme's estimate can be set beside it.", *paragraphs] * bool(
        paragraphs
    )
