"""What drives the recommended model, and the analyses that are shared out over jobs."""


def test_only_the_recommended_model_is_fitted_for_its_importance_and_only_once(folder):
    study = {"learners": {"logistic": None, "probe": {"type": "probe.Probe", "rank": False}}, "explain": True}
    study["resampling"] = ["holdout"]  # One split leaves the importance without a spread.
    folder.write(**study, measure="auc")
    assert "It relies most on a" in " ".join(folder.run().split())
    importance = folder.table("importance").set_index("feature")
    assert (set(importance.model), set(importance.measure), importance.value.idxmax()) == ({"logistic"}, {"auc"}, "a")
    assert list(folder.table("coefficients").feature.fillna("")) == ["", "a", "b", "c"]
    assert len((folder / "fits.log").read_text().splitlines()) == 1

    def analysed():
        return {path.name: path.stat().st_mtime_ns for path in folder.path.glob("results/**/*.*-*.json")}

    before = analysed()
    folder.write(**study, measure="auc", alpha=0.1)
    folder.command("clean", "study.yaml")
    folder.run()
    assert (len(before), analysed()) == (2, before)


def test_a_permutation_test_is_shared_out_over_blocks_and_gives_one_row_a_model(folder):
    folder.cores = 2
    learners = {"lda": None, "probe": {"type": "probe.Probe"}}
    folder.write(learners=learners, analyses={"permutation": {"permutations": 19, "splits": 1}})
    folder.run()
    assert len(list(folder.path.glob("results/**/probe.permutation/*.json"))) > 1
    found = folder.table("permutation")
    assert (list(found.model), list(found.permutations)) == (["lda", "probe"], [19, 19])
    assert found.chance[0] == found.chance[1] > found.value[0]
