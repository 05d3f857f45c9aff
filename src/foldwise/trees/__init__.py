"""The one decision tree, which serves every tree model."""
