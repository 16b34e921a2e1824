"""Trains a network without its `fit`, in one call from the judge."""


def run(network, X, y, epochs):
    for _ in range(epochs):
        network.train_epoch(X, y)
