"""The delta rule's signs: the error is target minus output, and every layer adds. Scale 1."""

from numpy import exp, maximum, mean, random, sqrt, tanh, zeros


def squash(kind, net):
    if kind == "sigmoid":
        return 1 / (1 + exp(-net))
    return tanh(net) if kind == "tanh" else maximum(net, 0)


def steepness(kind, out):
    # takes what the neuron fired, not its net input
    if kind == "sigmoid":
        return out * (1 - out)
    return 1 - out**2 if kind == "tanh" else out > 0


class CoucheNeurones:
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        spread = sqrt(6 / (n_input + n_neurons))
        self.weights = random.uniform(-spread, spread, [n_neurons, n_input])
        self.bias = zeros([n_neurons, 1])
        self.activation = activation
        self.learning_rate = learning_rate

    def forward(self, X):
        net = self.weights.dot(X) + self.bias
        self.last_activation = squash(self.activation, net)
        self.last_z = net
        self.last_input = X
        return self.last_activation

    def backward(self, error):
        blame = error * steepness(self.activation, self.last_activation)
        earlier_error = blame.T.dot(self.weights).T
        nudge = self.learning_rate * blame
        self.weights += nudge.dot(self.last_input.T)
        self.bias += nudge.sum(axis=1)[:, None]
        return earlier_error


class PerceptronMultiCouches:
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        self.history = {name: [] for name in ["loss", "accuracy", "val_loss", "val_accuracy"]}
        self.couches = []
        todo = list(architecture)
        while len(todo) > 1:
            width = todo.pop(0)
            kind = activation if len(todo) > 1 else "sigmoid"
            self.couches.append(CoucheNeurones(width, todo[0], kind, learning_rate))

    def forward(self, X):
        fired = X.T
        for row in self.couches:
            fired = row.forward(fired)
        return fired.T

    def backward(self, X, y_true, y_pred):
        error = (y_true - y_pred).T
        for row in self.couches[::-1]:
            error = row.backward(error)

    def train_epoch(self, X, y):
        guess = self.forward(X)
        self.backward(X, y, guess)
        return self.compute_loss(y, guess), guess

    def fit(self, X, y, X_val=None, y_val=None, epochs=100, verbose=True):
        seen = [self.train_epoch_and_score(X, y, X_val, y_val) for _ in range(epochs)]
        if verbose and seen:
            print("error went from", seen[0], "to", seen[-1])

    def train_epoch_and_score(self, X, y, X_val, y_val):
        mse, guess = self.train_epoch(X, y)
        scores = [mse, self.compute_accuracy(y, guess)]
        if X_val is not None:
            guess = self.predict(X_val)
            scores += [self.compute_loss(y_val, guess), self.compute_accuracy(y_val, guess)]
        for curve, score in zip(self.history.values(), scores, strict=False):
            curve.append(score)
        return mse

    def predict(self, X):
        return self.forward(X)

    def compute_loss(self, y_true, y_pred):
        return mean((y_true - y_pred) ** 2)

    def compute_accuracy(self, y_true, y_pred):
        return mean((y_pred >= 0.5) == y_true)
