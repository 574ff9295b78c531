import numpy as np

def target_line():
    p, q = np.random.uniform(-1, 1, (2, 2))
    return np.cross(np.r_[1, p], np.r_[1, q])

def E_in(w, Z, y):
    return np.average([np.log(1 + np.exp(-yn * np.inner(w, zn))) for zn, yn in zip(Z, y)])

def grad_E_in(w, Z, y):
    terms = [yn * zn / (1 + np.exp(yn * np.inner(w, zn))) for zn, yn in zip(Z, y)]
    return -np.average(terms, axis=0)

for run in range(100):
    Z = np.c_[np.ones(100), np.random.uniform(-1, 1, (100, 2))]
    y = np.sign(Z @ target_line())
    w = np.zeros(3)
    for epoch in range(2000):
        w = w - 0.1 * grad_E_in(w, Z, y)
    print(run, E_in(w, Z, y))
