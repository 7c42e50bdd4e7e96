"""Logistic regression, with a pull towards given weights, which scikit-learn's lacks."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

Floats = NDArray[np.float64]


def logistic_regression(
    inputs: Floats,
    outcomes: Floats,
    *,
    importance: Floats | float = 1,
    prior: Floats | float = 0,
    penalty: float = 1,
    bounds: list[tuple[float | None, float | None]] | None = None,
) -> Floats:
    """Return a weight for each column of `inputs`. `penalty` says how hard `prior` pulls."""

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        log_odds = inputs @ weights
        moved = weights - prior
        loss = np.sum(importance * (np.logaddexp(0, log_odds) - outcomes * log_odds))
        gradient = (importance * (expit(log_odds) - outcomes)) @ inputs
        return float(loss + penalty * moved @ moved / 2), gradient + penalty * moved

    start = np.zeros(inputs.shape[1]) + prior
    weights: Floats = minimize(loss_and_gradient, start, jac=True, bounds=bounds).x
    return weights
