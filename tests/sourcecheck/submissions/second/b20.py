import math
import random

def sig(v):
    return 1 / (1 + math.e ** (-v))

def sig_prime(v):
    return sig(v) * (1 - sig(v))

def net(row, weights, bias):
    return bias + sum(map(lambda pair: pair[0] * pair[1], zip(row, weights)))

def total_error(inputs, targets, weights, bias):
    outs = [sig(net(row, weights, bias)) for row in inputs]
    return -sum(t * math.log(o) + (1 - t) * math.log(1 - o) for o, t in zip(outs, targets))

def backprop(inputs, targets, weights, bias):
    gw, gb = [0.0 for _ in weights], 0.0
    for row, t in zip(inputs, targets):
        v = net(row, weights, bias)
        delta = (sig(v) - t) * sig_prime(v)
        gw = [g + delta * x for g, x in zip(gw, row)]
        gb += delta
    return gw, gb

weights = [random.random(), random.random()]
print(backprop([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 1], weights, 0))
