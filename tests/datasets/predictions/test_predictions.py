import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from foldwise.datasets.predictions.options import Options
from foldwise.datasets.predictions.outside import read_predictions
from foldwise.errors import StudyError
from foldwise.statistics.evaluate import evaluate
from tests.statistics.panels import comparison, estimate

TWO_SCORES = Path(__file__).with_name("two_scores.csv")
FROM_R = json.loads(TWO_SCORES.with_suffix(".json").read_text())
LONG = "model,row,truth,predicted\n"


def findings(outline):
    return " ".join(finding.message for finding in outline.datasets[0].summary.findings)


def test_intervals_delong_and_mcnemar_match_r():
    tables = evaluate(read_predictions(TWO_SCORES, Options(truth="truth", group="none"))[1])
    for model in ("score_a", "score_b"):
        for measure in ("auc", "error"):
            expected = [FROM_R[model][measure], *FROM_R[model][f"{measure}_interval"]]
            assert list(estimate(tables, model, measure)[["value", "low", "high"]]) == pytest.approx(expected)
    delong, mcnemar = FROM_R["delong"], FROM_R["mcnemar"]
    found = comparison(tables, "auc")[["difference", "low", "high", "p"]]
    assert list(found) == pytest.approx([delong["difference"], *delong["interval"], delong["p"]])
    assert list(tables["mcnemar"].loc[0, ["n00", "n01", "n10", "n11", "z", "p"]]) == pytest.approx([*mcnemar.values()])
    assert comparison(tables, "error").p == pytest.approx(mcnemar["p_exact"])


def test_a_group_column_brings_the_clustered_test():
    tables = evaluate(read_predictions(TWO_SCORES, Options(truth="truth"))[1])
    assert comparison(tables, "error").p == pytest.approx(FROM_R["obuchowski"]["p"])
    assert tables["mcnemar"].z[0] ** 2 == pytest.approx(FROM_R["obuchowski"]["statistic"])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (LONG + "a,0,x,x\na,1,y,x\nb,0,x,y\n", {}, "model 'b' has no prediction for row 1"),
        (LONG + "a,0,x,x\nb,1,y,x\nb,0,x,y\n", {}, "model 'a' has no prediction for row 1"),
        (LONG + "a,0,x,x\na,7,y,x\na,7,y,y\n", {}, "model 'a' has row 7 twice"),
        (LONG + "a,0,x,x\na,1,y,x\nb,0,x,y\nb,1,x,y\n", {}, "row 1 has 'y' in column 'truth' on data line 2, but 'x'"),
        (LONG + "a,0,x,x\na,1,y,z\n", {}, "data line 2 has 'z' in column 'predicted'"),
        (LONG + "a,0,x,x\na,1,y,x\na,2,,x\n", {}, "data line 3 has nothing in column 'truth'"),
        (LONG + "a,0,x,x\na,,y,x\n", {}, "data line 2 has nothing in column 'row'"),
        (LONG + "a,0,x,\na,1,y,\n", {}, "model 'a' has no predictions"),
        (LONG + "a,0,x,x\na,1,y,x\n", {"control": "aa"}, "Did you mean 'a'"),
        (LONG + "a,0,x,x\na,1,y,x\n", {"positive": "q"}, "no class is called 'q'"),
        (LONG + "a,0,x,x\na,1,y,x\n", {"measure": "rmse"}, "does not rank"),
        (LONG + "a,0,x,x\na,1,y,x\na,2,z,x\n", {"threshold": 0.3}, "needs two classes"),
        ("model,row,fold,truth,score\na,0,1,x,.1\na,1,2,y,.2\nb,0,2,x,.3\nb,1,1,y,.4\n", {}, "row 0 is in fold 1"),
        ("model,row,truth,p_x,p_y\na,0,x,.5,.5\na,1,y,.9,.9\n", {}, "data line 2.*sum to 1.8"),
        ("model,row,truth,p_y\na,0,x,.5\na,1,y,1.5\n", {}, "data line 2 has '1.5'"),
        ("model,row,truth,p_0,p_1\na,0,x,.5,.5\na,1,y,.1,.9\n", {}, "name none of the true classes"),
        ("model,row,truth\na,0,x\na,1,y\n", {}, "holds no predictions"),
        ("y,a\n0,.2\n1,.7\n", {}, "--truth"),
        ("y,a\n0,.2\n1,.7\n", {"truth": "yy"}, "Did you mean 'y'"),
        ("y,a,b\n0,.2,.1\n1,,.3\n1,,.4\n", {"truth": "y"}, "only 1 of its 3 rows are complete.*--drop 'a'"),
        ("y,a\n0,.2\n1,\n1,.4\n0,x\n", {"truth": "y"}, "data line 4 has 'x'"),
        ("y,a,w\n0,.2,1\n1,.7,0\n", {"truth": "y", "weights": "w"}, "a weight above 0"),
        ("y,a\n0,.2\n1,.7\n", {"truth": "y", "reverse": "aa"}, "Did you mean 'a'"),
        (LONG + "a,0,x,x\na,1,y,x\n", {"reverse": "a"}, "names the classes"),
        (LONG + "a,0,x,x\na,1,y,x\n", {"measures": "rmse"}, "no measure of these predictions"),
        ("y,a\n0,.2\n1,inf\n", {"truth": "y"}, "a finite number"),
        ("y,a\n0,.2\n1,.7\n", {"truth": "y", "threshold": 3}, "between 0 and 1"),
        ("y,a,repeat\n0,.2,1\n1,.7,2\n", {"truth": "y"}, "add a column `row`"),
        ("patient_id,y,a\n" + "7,0,.2\n8,1,.7\n9,1,.6\n" * 2, {"truth": "y"}, "--group"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(read, content, options, message):
    with pytest.raises(StudyError, match=f"data.csv.*{message}"):
        read(content, **options)


def test_a_wide_table_mixes_labels_probabilities_and_other_scores(read):
    frame = pd.read_csv(TWO_SCORES)
    a, said = frame.score_a, np.where(frame.score_a > 0.5, "yes", "no")
    wide = {"id": np.arange(60), "y": np.where(frame.truth, "Yes", "No"), "p": a, "margin": a - 0.5, "level": 100 * a}
    outline, panel = read(pd.DataFrame(wide | {"words": said, "bits": (a > 0.5) * 1}), "y")
    assert (list(outline.datasets[0].summary.left_out), panel.judging.measure) == (["id"], "auc")
    values = evaluate(panel)["estimates"].dropna(subset="value").groupby("measure")
    for measure, models, value in [
        ("error", ["p", "margin", "words", "bits"], FROM_R["score_a"]["error"]),
        ("auc", ["p", "margin", "level"], FROM_R["score_a"]["auc"]),
        ("brier", ["p"], metrics.brier_score_loss(frame.truth, a)),
    ]:
        assert list(values.get_group(measure).model) == models
        assert values.get_group(measure).value.to_numpy() == pytest.approx(value)


def test_a_threshold_cuts_scores_on_their_own_scale(read):
    _, panel = read("y,level\n0,12\n0,35\n1,31\n1,80\n", "y", threshold=30)
    assert estimate(evaluate(panel), "level", "error").value == 0.25


@pytest.mark.parametrize(("labels", "positive"), [("no no yes yes yes", "yes"), ("b b a a a", "b"), ("4 2 2 2 4", "4")])
def test_the_positive_class_is_a_yes_or_else_the_rarer(read, labels, positive):
    _, panel = read("y,a\n" + "".join(f"{label},0.4\n" for label in labels.split()), "y")
    assert panel.judging.positive == positive


def test_scores_of_the_other_class_are_pointed_out_and_never_flipped(read):
    outline, panel = read("y,a\ncat,.9\ncat,.8\ndog,.1\n", "y")
    assert "--positive" in findings(outline)
    assert estimate(evaluate(panel), "a", "auc").value == 0


def test_whole_numbers_predicted_by_fractions_are_regression(read):
    _, panel = read("y;a\n1;1,5\n2;2,5\n3;2,5\n", "y")
    assert estimate(evaluate(panel), "a", "rmse").value == 0.5


def test_a_class_that_is_only_predicted_counts_as_a_mistake(read):
    _, panel = read("y,a\nu,u\nv,v\nw,w\nw,z\n", "y")
    assert estimate(evaluate(panel), "a", "error").value == 0.25


def test_groups_that_straddle_folds_are_pointed_out(read):
    outline, _ = read("y,a,fold,group\n0,.2,1,g\n1,.7,1,h\n0,.3,2,g\n1,.6,2,h\n", "y")
    assert "several folds" in findings(outline)
    assert outline.schemes[0].type == "kfold"


def test_a_column_that_is_not_on_the_leaderboard_is_named(read):
    y, rng = np.arange(40) % 2, np.random.default_rng(0)
    frame = pd.DataFrame({"y": y, "doctor": y, "marker": rng.uniform(5, 20, 40), "rank": rng.permutation(40)})
    said = findings(read(frame.assign(remark=[f"seen again on day {i}" for i in range(40)]), "y")[0])
    assert "Took 'remark' for no model: it is free text" in said
    assert "'doctor' gave no scores" in said
    assert "Took 'rank' for no model" in said


def markers(rows=60):
    rng, y = np.random.default_rng(0), np.arange(rows) % 3 == 0
    return y, 10 + rng.normal(size=rows) + 0.6 * y, rng.uniform(0.3, 1, rows) - 0.3 * y


@pytest.mark.parametrize("scale", [1, 50])
def test_a_marker_that_runs_the_other_way_stops_the_run_until_it_is_reversed(read, scale):
    y, weak, falling = markers()
    frame = pd.DataFrame({"y": y * 1, "weak": weak, "falling": scale * falling})
    with pytest.raises(StudyError, match=r"lower in 'falling'. If a low value means '1', say --reverse 'falling'"):
        read(frame, "y")
    for reverse, sign in (("falling", -1), ("none", 1)):
        tables = evaluate(read(frame, "y", reverse=reverse)[1])
        assert estimate(tables, "falling", "auc").value == pytest.approx(metrics.roc_auc_score(y, sign * falling))


def test_a_threshold_calls_a_reversed_marker_positive_below_it(read):
    _, panel = read("y,level\n1,12\n1,35\n0,31\n0,80\n", "y", threshold=30, reverse="level")
    assert estimate(evaluate(panel), "level", "error").value == 0.25


def test_zeros_and_ones_of_the_other_class_stop_the_run_until_it_is_named(read):
    sick = np.arange(60) % 3 > 0
    frame = pd.DataFrame({"y": np.where(sick, "sick", "well"), "a": (sick ^ (np.arange(60) < 12)) * 1})
    with pytest.raises(StudyError, match="say --positive 'sick'"):
        read(frame, "y")
    assert estimate(evaluate(read(frame, "y", positive="sick")[1]), "a", "error").value == pytest.approx(0.2)


@pytest.mark.parametrize("gap", ["", "NA", "#N/A"])
def test_a_wide_table_with_gaps_is_compared_on_its_complete_rows(read, gap):
    y, weak, falling = markers()
    frame = pd.DataFrame({"y": y * 1, "a": weak, "b": -falling, "said": (weak > 10) * 1}).astype(str)
    frame["remark"] = [f"seen again on day {i}" * (i % 4 > 0) for i in range(60)]
    frame.loc[3, "a"] = frame.loc[7, "said"] = frame.loc[8, "y"] = gap
    outline, panel = read(frame, "y")
    kept = ~np.isin(np.arange(60), [3, 7, 8])
    assert estimate(evaluate(panel), "b", "auc").value == pytest.approx(metrics.roc_auc_score(y[kept], -falling[kept]))
    assert "Left out 3 rows" in findings(outline)


def test_a_column_called_weight_is_a_marker_unless_it_is_named_as_the_weights(read):
    content = "y,a,weight\n0,.2,71.5\n1,.7,80.1\n1,.4,93.2\n"
    assert list(read(content, "y")[1].predictions) == ["a", "weight"]
    assert list(read(content, "y", weights="weight")[1].weights) == [71.5, 80.1, 93.2]
