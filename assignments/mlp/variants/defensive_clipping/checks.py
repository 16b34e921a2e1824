import warnings

import numpy as np

EXP_LIMIT = 250
GRADIENT_LIMIT = 1e4


def as_matrix(data):
    data = np.asarray(data, dtype=np.float64)
    if data.ndim == 1:
        data = data[:, np.newaxis]
    if not np.isfinite(data).all():
        warnings.warn("non-finite values", RuntimeWarning, stacklevel=2)
    return data


def bounded(gradient):
    return np.clip(gradient, -GRADIENT_LIMIT, GRADIENT_LIMIT)


def safe_sigmoid(z):
    return 1.0 / (1.0 + np.exp(-np.clip(z, -EXP_LIMIT, EXP_LIMIT)))
