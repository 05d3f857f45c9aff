# gradient_boosting against XGBoost at the same size, depth and rate. docs/reproductions.md has the results.
seed: 1

datasets:
  [breast_w, german_credit, glass, house_votes, ionosphere, letter, segment, sonar, soybean, spambase, vehicle, vowel]

learners: []

ensembles:
  gradient_boosting: {size: 100, max_depth: 3, rate: 0.1}

references:
  xgboost: {params: {n_estimators: 100, max_depth: 3, learning_rate: 0.1}}

resampling:
  cv: {type: kfold, folds: 10}
