"""A layer's backward only stores gradients; the network then updates all layers. Scale 1/m."""

from collections import defaultdict

import numpy as np
from layers import CoucheNeurones


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        in_features, *sizes = architecture
        self.couches = []
        for position, out_features in enumerate(sizes, start=1):
            name = activation if position < len(sizes) else "sigmoid"
            self.couches.append(CoucheNeurones(in_features, out_features, name, learning_rate))
            in_features = out_features
        self.history = defaultdict(list, loss=[], accuracy=[], val_loss=[], val_accuracy=[])

    def __call__(self, X):
        return self.forward(X)

    def forward(self, X):
        x = X.T
        for module in self.couches:
            x = module.forward(x)
        return x.T

    def backward(self, X, y_true, y_pred):
        grad = np.subtract(y_pred, y_true).T
        for module in reversed(self.couches):
            grad = module.backward(grad)
        self.step()

    def step(self):
        for module in self.couches:
            module.update()

    def train_epoch(self, X, y):
        outputs = self(X)
        running_loss = self.compute_loss(y, outputs)
        self.backward(X, y, outputs)
        return running_loss, outputs

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True, log_every=10):
        for step in range(epochs):
            phases = [("{}", y, self.train_epoch(X, y)[1])]
            if X_val is not None:
                phases.append(("val_{}", y_val, self(X_val)))
            for key, labels, outputs in phases:
                self.history[key.format("loss")].append(self.compute_loss(labels, outputs))
                self.history[key.format("accuracy")].append(self.compute_accuracy(labels, outputs))
            if verbose and step % log_every == log_every - 1:
                print("step", step, "| train loss", self.history["loss"][-1])
        return self

    def predict(self, X):
        return self(X)

    def compute_loss(self, y_true, y_pred):
        return np.square(np.subtract(y_pred, y_true)).mean().item()

    def compute_accuracy(self, y_true, y_pred):
        correct = (y_pred > 0.5).astype(float) == y_true
        return correct.sum().item() / correct.size
