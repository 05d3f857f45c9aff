"""The sections of the default study, which stand in for those that a study leaves out."""

from typing import Any

SECTIONS: dict[str, Any] = {
    "datasets": ["sonar", "glass", "ionosphere", "vehicle", "breast_w", "house_votes"],
    "learners": ["tree", "stump", "logistic", "linear", "lda", "naive_bayes", "knn"],
    "ensembles": {
        "bagging": {"over": ["tree", "stump", "naive_bayes"]},
        "adaboost": {"over": ["tree", "stump", "naive_bayes"]},
        "forest": None,
    },
    "references": ["xgboost"],
    "resampling": {"cv": {"type": "nested", "folds": 5, "repeats": 8}, "holdout": None},
    "analyses": [],
}
