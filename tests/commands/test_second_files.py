"""What labels, weights, sites and subgroups mean for the cache."""

import numpy as np


def test_a_change_to_the_labels_file_refits_what_it_reaches_and_no_more(folder):
    names = [f"s{i}" for i in range(90)]
    folder.data.drop(columns="y").assign(name=names).to_csv(folder / "data.csv", index=False)
    labels = folder.data[["y"]].assign(name=names, lab=np.arange(90) % 2, wt=1 + np.arange(90) % 4)
    dataset = {"path": "data.csv", "labels": "labels.csv", "target": "y", "site": "lab", "weights": "wt"}

    def cells_fitted(labels, **more):
        labels[::-1].to_csv(folder / "labels.csv", index=False)
        folder.write(datasets={"data": dataset | more}, learners=[])
        return folder.fitted_by()

    assert cells_fitted(labels) == 2
    assert cells_fitted(labels.assign(lab=np.arange(90) // 45), subgroups="a") == 1
    assert set(folder.table("subgroups").by) == {"lab", "a"}
    assert cells_fitted(labels.assign(wt=1 + np.arange(90) % 5)) == 2
