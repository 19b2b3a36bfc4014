"""Short names for the array types in signatures."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# A model's parts are stored as named blobs, which the bundle writes and verifies.
Files = Mapping[str, bytes]
