import numpy as np
import matplotlib.pyplot as plt

dados = np.loadtxt('microchips.txt', delimiter=',')
m, colunas = dados.shape
plt.scatter(dados[:, 0], dados[:, 1], c=dados[:, 2])
plt.show()

def sem_primeiro(theta):
    return np.vstack([[0.0], theta[1:]])

def custo(X, y, theta, lbd):
    z = X @ theta
    soma = y.T @ np.logaddexp(0, -z) + (1 - y).T @ np.logaddexp(0, z)
    return (soma / m + lbd / (2 * m) * np.sum(sem_primeiro(theta) ** 2)).item()

def gradiente(X, y, theta, lbd):
    h = np.exp(-np.logaddexp(0, -X @ theta))
    return X.T @ (h - y) / m + lbd / m * sem_primeiro(theta)

X = np.c_[np.ones(m), dados[:, :2]]
print('custo inicial:', custo(X, dados[:, 2:], np.zeros((colunas, 1)), 1))
