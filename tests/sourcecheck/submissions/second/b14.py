import numpy as np

# %% dữ liệu
X = np.array([[1.0] * 8, [0.5, 1.0, 1.75, 2.0, 2.75, 3.5, 4.25, 5.0]])
y = np.array([0, 0, 1, 0, 1, 0, 1, 1])
N = X.shape[1]

# %% lần 1
def ham_mat_mat(w, X, y):
    return np.sum((y - w.dot(X)) ** 2) / N

# %% lần 2
def xac_suat(w, X):
    return 1 / (1 + np.exp(-w.dot(X)))

def ham_mat_mat(w, X, y):
    z = xac_suat(w, X)
    dung = np.where(y == 1, z, 1 - z)
    return -np.sum(np.log(np.maximum(dung, 1e-15))) / N

def dao_ham(w, X, y):
    return X.dot(xac_suat(w, X) - y) / N

# %% huấn luyện
w = np.zeros(2)
while np.linalg.norm(dao_ham(w, X, y)) > 1e-4:
    w = w - 0.3 * dao_ham(w, X, y)
print(w, ham_mat_mat(w, X, y))
