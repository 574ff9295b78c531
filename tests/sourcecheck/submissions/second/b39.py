import numpy as np


def sigmoide(z):
    return 1.0 / (1.0 + np.exp(z))


def costo(theta, x, y):
    h = sigmoide(np.dot(x, theta))
    return np.sum(-y * np.log(h) - (1 - y) * np.log(1 - h)) / len(x)


def gradiente(theta, x, y):
    h = sigmoide(np.dot(x, theta))
    return np.dot(h - y, x) / len(x)


vini = np.genfromtxt("vini.csv", delimiter=";")
x, y = np.insert(vini[:, :-1], 0, 1, axis=1), (vini[:, -1] >= 6).astype(int)
theta = np.zeros(x.shape[1])
for passo in range(1000):
    theta -= 0.01 * gradiente(theta, x, y)
