import numpy as np


def hitung(X, Y, w, b):
    jumlah = X.shape[1]

    # maju
    Z = np.dot(w.T, X) + b
    A = 1 / (1 + np.exp(-Z))
    biaya = np.sum(np.logaddexp(0, Z) - Y * Z) / jumlah

    # mundur, aturan rantai
    dA = -Y / A + (1 - Y) / (1 - A)
    dZ = dA * A * (1 - A)
    dw = np.dot(X, dZ.T) / jumlah
    db = np.sum(dZ) / jumlah

    assert dw.shape == w.shape
    return biaya, dw, db
