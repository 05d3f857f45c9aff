# Breiman (1996), "Bagging Predictors": a pruned tree against the vote of 50 bagged trees.
# docs/reproductions.md sets the results beside the paper's.
seed: 1

datasets:
  waveform: {rows: 300, test_rows: 1500, draws: 20, resampling: [fixed]}
  breast_w: &small {group: none, resampling: [holdout]}
  ionosphere: *small
  glass: *small
  letter: {group: none, test_rows: 5000, resampling: [fixed]}

learners:
  pruned: {type: tree, prune: true}
  tree:

# The paper prunes each member against the whole training set, which leaves it almost whole. So `bagging-tree` is the
# nearer to it; `bagging-pruned` prunes each member by cross-validation inside its own bag.
ensembles:
  bagging: {size: 50, rule: vote}

references: []

resampling:
  holdout: {test: 0.1, repeats: 100, stratify: false}
  fixed:
