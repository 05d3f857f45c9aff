"""How often the verdicts are wrong, and how often they decide. docs/verdicts.md has the results."""
