import numpy as np

σ = lambda z: 1 / (1 + np.e ** -z)


def κόστος(θ, X, y, λ=1.0):
    ŷ = σ(X @ θ)
    όροι = np.nan_to_num(-y * np.log(ŷ) - (1 - y) * np.log(1 - ŷ))
    return (όροι.sum() + λ / 2 * np.linalg.norm(θ) ** 2) / y.size


def κλίση(θ, X, y, λ=1.0):
    return (X.T @ (σ(X @ θ) - y) + λ * θ) / y.size


if __name__ == "__main__":
    δεδομένα = np.loadtxt("elies.dat")
    print(κόστος(np.zeros(4), δεδομένα[:, :4], δεδομένα[:, 4]))
