"""Scores random forests of very different sizes. `work` lets the largest start first, on the fastest node."""

from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

import dandori

images, digits = load_digits(return_X_y=True)


def score(trees: int) -> float:
    forest = RandomForestClassifier(trees, random_state=0)
    return float(cross_val_score(forest, images, digits, cv=3).mean())


with dandori.Executor(memory="1G") as executor:
    futures = {trees: executor.options(work=trees).submit(score, trees) for trees in (3, 10, 30, 100)}
    for trees, future in futures.items():
        print(f"{trees:3} trees: accuracy {future.result():.4f} on {future.node}")
