import math


def prawdopodobienstwo(wagi, b, wiersz):
    z = b
    for j in range(len(wagi)):
        z += wagi[j] * wiersz[j]
    return 1 / (1 + math.exp(-z))


def strata(wagi, b, przyklady, etykiety):
    suma = 0
    for i in range(len(przyklady)):
        p = prawdopodobienstwo(wagi, b, przyklady[i])
        if etykiety[i] == 1:
            suma -= math.log(p)
        else:
            suma -= math.log(1 - p)
    return suma / len(przyklady)


def pochodne(wagi, b, przyklady, etykiety):
    dw = [0] * len(wagi)
    db = 0
    for i in range(len(przyklady)):
        blad = prawdopodobienstwo(wagi, b, przyklady[i]) - etykiety[i]
        db += blad
        for j in range(len(wagi)):
            dw[j] += blad * przyklady[i][j]
    return [d / len(przyklady) for d in dw], db / len(przyklady)
