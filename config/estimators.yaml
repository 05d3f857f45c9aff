# How far is each scheme's estimate from the true error?
# Each draw is a new dataset. `fixed` trains on all of its rows and tests on fresh ones, which gives the true error.
datasets:
  twonorm: {rows: 60, test_rows: 5000, draws: 20}
  threenorm: {rows: 60, test_rows: 5000, draws: 20}
  ringnorm: {rows: 60, test_rows: 5000, draws: 20}
  waveform: {rows: 60, test_rows: 5000, draws: 20}
learners:
  lda:
  tree:
  nearest: {type: knn, k: 1}
ensembles: []
references: []
resampling:
  cv: {type: kfold, folds: 10, repeats: 5}
  kfold: {folds: 10}
  five_by_two:
  holdout:
  repeated_holdout: {type: holdout, repeats: 10}
  loo:
  jackknife:
  bootstrap: {samples: 50}
  fixed:
