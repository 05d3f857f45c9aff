"""Ways to combine models, each written once for every learner."""
