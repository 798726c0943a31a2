"""Sets of bytes that numpy can look a whole block up in."""

import numpy as np
from numpy.typing import NDArray


def among(members: bytes) -> NDArray[np.bool_]:
    table = np.zeros(256, bool)
    table[list(members)] = True
    return table
