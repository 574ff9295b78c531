import numpy as np


def シグモイド(x):
    return np.tanh(x * 0.5) * 0.5 + 0.5


def 推論(入力, 重み, バイアス):
    return シグモイド(np.dot(入力, 重み) + バイアス)


def 勾配(予測, 正解, 入力):
    誤差 = 予測 - 正解
    return np.dot(誤差, 入力) / len(誤差), np.average(誤差)


# ANDゲートを学習する
x = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
t = np.array([0, 0, 0, 1])
w, b = np.zeros(2), 0.0
for エポック in range(2000):
    dw, db = 勾配(推論(x, w, b), t, x)
    w, b = w - dw, b - db
    print(エポック, w, b)
