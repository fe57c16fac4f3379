"""Experiments on test problems, where the truth is known."""
