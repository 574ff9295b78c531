import math

def H(T, x):
    s = 0
    j = 0
    while j < len(T):
        s = s + T[j] * x[j]
        j = j + 1
    return 1.0 / (1.0 + math.exp(-s))

def Cost_Function(X, Y, T):
    c = 0
    for i in range(0, len(X)):
        c = c + Y[i] * math.log(H(T, X[i])) + (1 - Y[i]) * math.log(1 - H(T, X[i]))
    return -c / len(X)

def Cost_Derivative(X, Y, T):
    D = [0.0] * len(T)
    for j in range(0, len(T) - 1):
        for i in range(0, len(X)):
            D[j] = D[j] + (H(T, X[i]) - Y[i]) * X[i][j] / len(X)
    return D

name = input("Enter data file: ")
if name == "":
    exit()
