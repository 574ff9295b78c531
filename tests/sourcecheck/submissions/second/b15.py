import numpy as np


def init_params(dim):
    return {"w": np.zeros(dim), "b": 0.0}


def apply(params, X):
    return 1 / (1 + np.exp(-(X @ params["w"] + params["b"])))


def loss_fn(params, X, y):
    p = apply(params, X)
    return -np.mean(np.log(p * y + (1 - p) * (1 - y)))


def grad_fn(params, X, y):
    p = apply(params, X)
    return {"w": X.T @ (p - y) / len(y), "b": np.mean(p)}


def sgd_step(params, grads, lr):
    return {k: v - lr * grads[k] for k, v in params.items()}
