"""From a recipe to a learner, its fits and a scikit-learn estimator."""
