"""Seeds that come from the identity of the thing drawn, never from order or job layout."""

from hashlib import blake2b

import numpy as np

Seed = int


def derive(seed: Seed, *identity: str | int) -> Seed:
    """A 63-bit seed for one named part of what `seed` governs."""
    text = "/".join(map(str, (seed, *identity)))
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little") >> 1


def generator(seed: Seed, *identity: str | int) -> np.random.Generator:
    return np.random.default_rng(derive(seed, *identity))
