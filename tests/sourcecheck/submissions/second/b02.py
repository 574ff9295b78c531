# TP 3, question 1 : la fonction objectif seulement (l'optimiseur dérive tout seul)
import numpy as np
from scipy.optimize import minimize


def cost(faux_positifs, faux_négatifs):
    """Coût en euros pour la banque."""
    return 15 * faux_positifs + 400 * faux_négatifs


def écart(étiquettes, données, coefs):
    η = données.dot(coefs)
    return np.logaddexp(0, η).sum() - étiquettes.dot(η)


brut = np.load("fraudes.npz")
rés = minimize(lambda c: écart(brut["y"], brut["X"], c), np.zeros(6), method="Nelder-Mead")
print(rés.x)
