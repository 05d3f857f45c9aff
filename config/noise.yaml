# Bagging against boosting, on clean data and as training labels are flipped. docs/reproductions.md has the results.
seed: 1

datasets: [breast_w, german_credit, glass, house_votes, ionosphere, segment, sonar, soybean, vehicle, vowel]

learners: [tree]

ensembles:
  bagging: {size: 50}
  adaboost: {size: 50}
  forest:

references: []

resampling:
  cv: {type: kfold, folds: 10, repeats: 3}

analyses:
  noise: {splits: 30, levels: [0, 0.05, 0.1, 0.2]}
