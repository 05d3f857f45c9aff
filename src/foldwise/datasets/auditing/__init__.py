"""Asking a table whether its rows are independent, and which columns the models may see."""
