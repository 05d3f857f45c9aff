# Table 2 of Breiman (2001), "Random Forests". docs/reproductions.md sets the results beside the paper's.
# The paper splits rows at random, hence `group: none`.
seed: 1

datasets:
  glass: &small {group: none, resampling: [holdout]}
  breast_w: *small
  sonar: *small
  vowel: *small
  ionosphere: *small
  vehicle: *small
  german_credit: *small
  segment: *small
  house_votes: *small
  letter: {group: none, test_rows: 5000, resampling: [fixed]}
  waveform: &generated {rows: 300, test_rows: 3000, draws: 20, resampling: [fixed]}
  twonorm: *generated
  threenorm: *generated
  ringnorm: *generated

learners: [tree]

ensembles:
  adaboost: {size: 50, sampling: resample}
  forest: {size: 100, features: log2}

references: []

resampling:
  holdout: {test: 0.1, repeats: 100, stratify: false}
  fixed:
