"""Small regression problems with a known truth."""

import numpy as np


def wave(X):
    return np.sin(5 * X[:, 0]) * np.cos(3 * X[:, -1]) + 2


def rough(X):
    rng = np.random.default_rng(7)
    waves = 5 * rng.standard_normal((X.shape[1], 200)) / np.sqrt(rng.chisquare(1, 200))
    return np.cos(X @ waves + rng.uniform(0, 7, 200)).sum(axis=1) / 10


def noisy(n=150, sd=0.1, seed=0, truth=wave, dimension=2):
    """Points, their noisy values, and other points to test at."""
    rng = np.random.default_rng(seed)
    X, Z = rng.random((n, dimension)), rng.random((200, dimension))
    return X, truth(X) + sd * rng.standard_normal(n), Z


def rms(gap):
    return np.sqrt(np.mean(np.square(gap)))
