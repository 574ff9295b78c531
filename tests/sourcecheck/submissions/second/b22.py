"""Übungsblatt 4, Aufgabe 2: Kreditausfälle"""
import numpy as np
import pandas as pd
from scipy.special import expit, log_expit

tabelle = pd.read_csv("kredite.csv", sep=";", decimal=",")


def mittlerer_fehler(gewichte, achsenabschnitt, merkmale, klassen):
    return np.mean((merkmale @ gewichte + achsenabschnitt > 0) != klassen)


def kosten(gewichte, achsenabschnitt, merkmale, klassen, strafe=0.0):
    z = merkmale @ gewichte + achsenabschnitt
    einzeln = klassen * log_expit(z) + (1 - klassen) * log_expit(-z)
    return -einzeln.mean() + 0.5 * strafe * (gewichte ** 2).sum()


def ableitung(gewichte, achsenabschnitt, merkmale, klassen, strafe=0.0):
    rest = expit(merkmale @ gewichte + achsenabschnitt) - klassen
    return {
        "achsenabschnitt": rest.mean(),
        "gewichte": rest @ merkmale / len(rest) + strafe * gewichte,
    }


M, k = tabelle.iloc[:, :-1].to_numpy(), tabelle["ausfall"].to_numpy()
g, a = np.zeros(M.shape[1]), 0.0
for schritt in range(5000):
    d = ableitung(g, a, M, k, 0.01)
    g, a = g - 0.1 * d["gewichte"], a - 0.1 * d["achsenabschnitt"]
print("Kosten:", kosten(g, a, M, k, 0.01))
