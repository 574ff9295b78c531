import numpy as np


def nll(endog, exog, params):
    """Negative log-likelihood of the logit model."""
    xb = exog.dot(params)
    return (np.logaddexp(0, xb) - endog * xb).sum()


def nll_prime(endog, exog, params):
    odds = np.exp(exog.dot(params))
    return exog.T.dot(odds / (1 + odds) - endog)


def information(exog, params):
    odds = np.exp(exog.dot(params))
    return (exog.T * (odds / (1 + odds) ** 2)).dot(exog)


def aic(endog, exog, params):
    return 2 * nll(endog, exog, params) + 2 * len(params)
