from math import exp, log2 as log
from operator import mul


def entropy(distribution):
    return -sum(p * log(p) for p in distribution if p)


def p_positive(w, doc):
    return 1 / (1 + exp(-sum(map(mul, w, doc))))


def cross_entropy(w, docs, labels):
    surprises = []
    for doc, label in zip(docs, labels):
        p = p_positive(w, doc)
        surprises.append(-log(p if label else 1 - p))
    return sum(surprises) / len(surprises)


def d_cross_entropy(w, docs, labels):
    return [
        sum((p_positive(w, doc) - label) * doc[k] for doc, label in zip(docs, labels)) / len(docs)
        for k in range(len(w))
    ]
