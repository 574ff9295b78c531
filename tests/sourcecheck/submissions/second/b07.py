import numpy as np
from scipy.optimize import fmin_l_bfgs_b
from scipy.special import expit


def _split(params):
    return params[:-1], params[-1]


def fg(params, X, y, alpha):
    w, c = _split(params)
    yz = y * (X.dot(w) + c)
    value = np.logaddexp(0, -yz).sum() + .5 * alpha * w.dot(w)
    back = -y * expit(-yz)
    return value, np.append(X.T.dot(back) + alpha * w, back.sum())


def solve(X, y01, alpha=1.):
    start = np.zeros(X.shape[1] + 1)
    best, _, _ = fmin_l_bfgs_b(fg, start, args=(X, 2 * y01 - 1, alpha))
    return _split(best)
