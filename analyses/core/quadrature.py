"""Nodes and weights for an expectation over a standard normal variable: E f(Z) is about `weights @ f(nodes)`."""

import numpy as np
from scipy import special

_z, _weights = special.roots_hermitenorm(9)
GAUSS_HERMITE = _z, _weights / _weights.sum()  # exact for a polynomial of degree 17
_even = np.linspace(-4.8, 4.8, 25)
NORMAL_GRID = _even, special.softmax(-(_even**2) / 2)  # for a steep f, such as a risk where clusters differ widely
