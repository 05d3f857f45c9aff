# The default study. A section that another study leaves out is the same as here,
# with `linear` among the learners for a regression target.
name: default
seed: 1

datasets: [sonar, glass, ionosphere, vehicle, breast_w, house_votes]

learners: [tree, stump, logistic, lda, naive_bayes, knn]

ensembles:
  bagging: {over: [tree, stump, naive_bayes]}
  adaboost: {over: [tree, stump, naive_bayes]}
  forest:

references: [xgboost]

resampling:
  cv: {type: nested, folds: 5, repeats: 8}
  holdout:
