import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import foldwise


def predicted(folder, *arguments):
    process = folder.start("predict", "m.foldwise", *arguments)
    out, err = process.communicate()
    assert process.returncode == 0, err
    return pd.read_csv(io.StringIO(out)), err


def test_the_recommended_model_is_fitted_without_the_leak_and_scores_files_as_people_save_them(folder):
    data = folder.data.assign(visit_id=[f"V{1000 + i}" for i in range(90)], closed=folder.data.y.map(len))
    data.to_csv(folder / "data.csv", index=False)
    folder.write()
    said = folder.command("fit", "study.yaml", "-o", "m.foldwise")
    assert "Saved lda" in said and "--dataset data" in said

    saved, features = foldwise.load(folder / "m.foldwise"), data[["a", "b", "c"]]
    peer = LinearDiscriminantAnalysis(solver="lsqr").fit(features, data.y)
    np.testing.assert_allclose(saved.predict_proba(data), peer.predict_proba(features), atol=1e-9)
    choice = folder.table("choice").set_index(["dataset", "measure"]).loc["data-without", "error"]
    estimates = folder.table("estimates").set_index(["dataset", "measure", "model"])
    assert saved.about["score"]["value"] == pytest.approx(estimates.value["data-without", "error", choice.recommended])
    with zipfile.ZipFile(folder / "m.foldwise") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"V1000" not in content and str(folder.path.parent).encode() not in content

    new = data[["c", "visit_id", "b", "a"]][:20].copy()
    new.loc[4, "a"] = 80
    new.to_csv(folder / "new.csv", sep=";", decimal=",", index=False)
    found, remarks = predicted(folder, "new.csv", "--id", "visit_id")
    assert list(found) == ["row", "visit_id", "predicted", "p_no", "p_yes"]
    np.testing.assert_allclose(found[["p_no", "p_yes"]], peer.predict_proba(new[["a", "b", "c"]]), atol=1e-9)
    assert list(found.predicted) == list(peer.predict(new[["a", "b", "c"]]))
    assert "row 4, where 'a' is 80" in remarks

    new.to_excel(folder / "new.xlsx", index=False)
    folder.command("predict", "m.foldwise", "new.xlsx", "--id", "visit_id", "-o", "out.csv")
    pd.testing.assert_frame_equal(pd.read_csv(folder / "out.csv"), found)

    new.drop(columns="b").to_csv(folder / "short.csv", index=False)
    assert "lacks 'b'" in folder.command("predict", "m.foldwise", "short.csv", "-o", "out.csv", status=2)
    pd.testing.assert_frame_equal(pd.read_csv(folder / "out.csv"), found)
    assert "another file" in folder.command("predict", "m.foldwise", "new.csv", "-o", "data.csv", status=2)
    assert "no saved model" in folder.command("fit", "study.yaml", "-o", "data.csv", status=2)
    assert "Did you mean 'lda'" in folder.command("fit", "study.yaml", "--model", "ldaa", "-o", "x", status=2)
    assert "no model that" in folder.command("predict", "data.csv", "new.csv", status=2)


def test_a_model_of_ones_own_travels_in_the_file_and_loads_only_on_trust(folder):
    (folder / "mine.py").write_text(
        "import numpy as np\n"
        "class Sign:\n"
        "    _estimator_type = 'classifier'\n"
        "    def fit(self, X, y): return self\n"
        "    def predict(self, X): return (np.asarray(X)[:, 0] > 0).astype(int)\n"
    )
    folder.write(learners={"sign": {"type": "mine.Sign"}})
    assert "--trust" in folder.command("fit", "study.yaml", "--model", "sign", "-o", "m.foldwise")
    (folder / "mine.py").unlink()
    assert "--trust" in folder.command("predict", "m.foldwise", "data.csv", status=2)
    found, _ = predicted(folder, "data.csv", "--trust")
    assert list(found.predicted == "yes") == list(folder.data.a > folder.data.a.mean())
    assert found.p_yes.isna().all()
