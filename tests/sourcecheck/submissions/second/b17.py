import numpy as np
import scipy.io
import scipy.optimize as op


def cost_and_grad(theta, lmbda, X, y):
    m = y.size
    h = 1 / (1 + np.exp(-X.dot(theta)))
    J = (-y.dot(np.log(h)) - (1 - y).dot(np.log(1 - h))) / m
    J = J + lmbda / (2 * m) * np.sum(theta[1:]) ** 2
    G = X.T.dot(h - y) / m
    G[1:] = G[1:] + lmbda / m * theta[1:]
    return [J, G]


mat = scipy.io.loadmat('digits.mat')
fit = op.minimize(cost_and_grad, np.zeros(401), args=(0.1, mat['X'], mat['y'].ravel()), jac=True)
input('Program paused. Press enter to continue.')
