from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from foldwise.settings.measures import MEASURES, RANKED
from foldwise.settings.outline import ModelOutline
from foldwise.statistics.evaluate import evaluate
from tests.statistics.panels import comparison, guessed_panel, one_test_set, table_of

pytestmark = pytest.mark.filterwarnings("error")


def headline(tables, table, measure="error"):
    return tables[table][tables[table].measure == measure]


def with_mistakes(outlines, **judging):
    """One test set of 1,000 rows, in which each model is wrong on its own range of rows."""
    y, rows = np.arange(1000) % 2, np.arange(1000)
    scores = {name: np.abs(y - np.isin(rows, wrong)) for name, (wrong, _) in outlines.items()}
    models = tuple(ModelOutline(name=name, type="outside", **facts) for name, (_, facts) in outlines.items())
    return evaluate(replace(one_test_set(y, scores, **judging), models=models))


BEST, CLOSE, NEAR, FAR = range(200), range(50, 255), range(100, 320), range(400)
PRIOR = (range(0, 1000, 2), {"rank": False, "readable": True})


@pytest.mark.parametrize(
    ("rival", "judging", "recommended", "reason"),
    [
        ((FAR, {"cost": 0.1}), {}, "best", "clear_best"),
        ((CLOSE, {"cost": 0.1}), {}, "rival", "simpler"),
        ((CLOSE, {"cost": 5, "readable": True}), {}, "rival", "simpler"),
        ((CLOSE, {"cost": 0.8}), {}, "best", "best"),
        ((NEAR, {"cost": 0.1}), {}, "best", "best"),
        ((NEAR, {"cost": 0.1}), {"margin": 0.03}, "rival", "simpler"),
        ((FAR, {"cost": 0.1}), {"margin": 0.5}, "best", "clear_best"),
        ((range(10), {"rank": False}), {}, "best", "only"),
    ],
)
def test_a_simpler_model_is_recommended_only_if_it_is_close_and_on_the_shortlist(rival, judging, recommended, reason):
    tables = with_mistakes({"rival": rival, "best": (BEST, {"cost": 1}), "prior": PRIOR}, **judging)
    row = headline(tables, "choice").iloc[0]
    assert (row.best, row.recommended, row.reason, row.beats_prior) == ("best", recommended, reason, "yes")
    assert set(tables["shortlist"].model) == ({"best"} if reason == "only" else {"best", "rival"})


def test_the_choice_says_when_no_model_beats_the_prior():
    tables = with_mistakes({"a": (range(490), {}), "b": (range(300, 800), {}), "prior": PRIOR})
    assert tuple(headline(tables, "choice").iloc[0][["reason", "beats_prior"]]) == ("no_signal", "no")


def test_the_gap_is_to_the_best_of_the_others():
    rows = headline(with_mistakes({"a": (FAR, {}), "b": (BEST, {}), "c": (NEAR, {})}), "shortlist", "accuracy")
    assert list(rows.gap) == pytest.approx([0.2, -0.02, 0.02])
    assert list(rows.on_shortlist) == [False, True, True]


def test_every_ranked_measure_is_decided_or_marked_as_not_tested():
    wanted = {name for name in RANKED if MEASURES[name].task == "classification"}
    tested, untested = (evaluate(guessed_panel(table_of(), scheme)) for scheme in ("kfold", "bootstrap"))
    assert (
        set(tested["choice"].measure) == set(tested["comparisons"].measure) == set(untested["choice"].measure) == wanted
    )
    assert tested["shortlist"].p.notna().all()
    assert untested["shortlist"].p.isna().all() and untested["shortlist"].on_shortlist.all()
    assert set(untested["choice"].reason) == {"untested"}
    assert list(headline(untested, "shortlist").value) == list(headline(untested, "estimates").value)


@pytest.mark.parametrize(
    ("measure", "loss"),
    [("error", lambda y, p: np.mean(y != (p > 0.5))), ("auc", lambda y, p: -roc_auc_score(y, p))],
)
def test_the_honest_score_picks_on_inner_folds_and_scores_on_the_outer_one(measure, loss):
    panel = guessed_panel(table_of(80), "nested", {"folds": 4, "repeats": 2}, skills=(1, 1, 1, 1))
    first = panel.predictions["m0"]
    rows = np.split(first.rows, first.offsets[1:-1])

    def losses(split, among):
        kept = np.isin(rows[split], among)
        said = (np.split(own.scores[:, 1], first.offsets[1:-1])[split] for own in panel.predictions.values())
        return np.array([loss(panel.y[rows[split][kept]], p[kept]) for p in said])

    scores = []
    for outer in range(8):
        inner = [s for s in range(8, 20) if first.repeat[s] == first.repeat[outer] and set(rows[outer]) < set(rows[s])]
        mean = np.mean([losses(s, np.setdiff1d(rows[s], rows[outer])) for s in inner], axis=0)
        scores.append(losses(outer, rows[outer])[np.isclose(mean, mean.min())].mean())
    row = headline(evaluate(panel), "choice", measure).iloc[0]
    assert (row.honest_method, row.honest_value) == ("nested", pytest.approx(abs(np.mean(scores))))


def test_without_inner_fits_the_honest_score_is_that_of_the_bootstrap_correction():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    scores = {f"m{index}": rng.random(200) for index in range(20)}
    wrong = np.array([(own > 0.5) != y for own in scores.values()])
    resamples = (np.bincount(rng.integers(200, size=200), minlength=200) for _ in range(4000))
    peer = np.mean([wrong[(wrong @ counts).argmin(), counts == 0].mean() for counts in resamples])
    row = headline(evaluate(one_test_set(y, scores)), "choice").iloc[0]
    assert (row.honest_method, row.honest_value) == ("bootstrap", pytest.approx(peer, abs=0.005))
    assert row.honest_value > wrong.mean(axis=1).min() + 0.03


def test_rows_needed_follow_the_formula_for_a_sample_size():
    tables = evaluate(guessed_panel(table_of(200), "nested", {"repeats": 2}, skills=(1, 1.1), margin=0.03))
    row, pair = headline(tables, "choice").iloc[0], comparison(tables, "error")
    error = (pair.high - pair.difference) / stats.t.isf(0.025, 199)
    assert row.detectable == pytest.approx((stats.t.isf(0.05, 199) + stats.norm.ppf(0.8)) * error)
    assert row.difference == 0.03
    assert 1 <= row.rows_needed / (200 * (row.detectable / 0.03) ** 2) < 1.1


def test_repeats_help_only_models_that_change_from_fit_to_fit():
    panel, rng = guessed_panel(table_of(100), "nested", {"repeats": 2}, skills=(1, 1)), np.random.default_rng(0)
    found = []
    for draw in (lambda own: rng.integers(2, size=100)[own.rows], lambda own: rng.integers(2, size=len(own.rows))):
        predictions = {name: replace(own, labels=draw(own)) for name, own in panel.predictions.items()}
        found.append(headline(evaluate(replace(panel, predictions=predictions)), "choice").iloc[0].repeats_help)
    assert found == ["no", "yes"]


def test_repeats_are_advised_for_one_random_holdout_but_not_for_models_that_were_fitted_elsewhere():
    drawn, given = evaluate(guessed_panel(table_of(), "holdout")), with_mistakes({"a": (BEST, {}), "b": (NEAR, {})})
    assert [headline(tables, "choice").iloc[0].repeats_help for tables in (drawn, given)] == ["yes", ""]
