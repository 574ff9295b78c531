import numpy as np


def evaluate(w, b, X, Y):
    """
    w -- (n_x, 1), b -- scalar, X -- (n_x, examples), Y -- (1, examples)
    """
    ### BEGIN SOLUTION
    Z = w.T.dot(X) + b
    J = np.mean(np.logaddexp(0, Z) - Y * Z)
    dZ = 1 / (1 + np.exp(-Z)) - Y
    count = len(X)
    partials = dict(w=X.dot(dZ.T) / count, b=dZ.sum() / count)
    ### END SOLUTION
    return J, partials


from public_checks import check_evaluate
check_evaluate(evaluate)
