"""From stored predictions to estimates, intervals, tests and verdicts."""
