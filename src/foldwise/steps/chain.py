"""A learner inside its steps."""

from foldwise.records.learner import Learner
from foldwise.settings.models import Recipe
from foldwise.steps.balance import Balancing
from foldwise.steps.select import Selecting
from foldwise.steps.validated import Validating


def with_steps(learner: Learner, recipe: Recipe) -> Learner:
    """From the inside out, so that a fit selects, then balances, and is then calibrated and cut."""
    steps = recipe.steps
    if steps.balance is not None:
        learner = Balancing(learner, steps.balance)
    if steps.select is not None:
        learner = Selecting(learner, steps.select)
    if steps.calibrate is not None or steps.threshold is not None:
        learner = Validating(learner, steps, recipe.positive, recipe.stakes)
    return learner
