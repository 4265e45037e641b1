"""Random numbers."""

import hashlib

import numpy as np


def stream(seed: int, *name: str) -> np.random.Generator:
    """A generator that depends on the seed and on this name alone, so that adding a fit changes no other."""
    return np.random.default_rng([seed, *hashlib.sha256("\0".join(name).encode()).digest()[:16]])
