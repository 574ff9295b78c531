# -*- coding: utf-8 -*-
import numpy as np


def duquShuju():
    shuju, biaoqian = [], []
    for hang in open('yangben.txt'):
        a, b, c = hang.split()
        shuju.append([1.0, float(a), float(b)])
        biaoqian.append([int(c)])
    return shuju, biaoqian


def gradAscentDirection(dataMat, labelMat, weights):
    """梯度上升的方向"""
    D = np.asmatrix(dataMat)
    yuce = 1.0 / (1 + np.exp(-D * np.asmatrix(weights)))
    return D.T * (np.asmatrix(labelMat) - yuce)


shuju, biaoqian = duquShuju()
W = np.ones((3, 1))
for k in range(500):
    W = W + 0.001 * gradAscentDirection(shuju, biaoqian, W)
print('回归系数:', W)
