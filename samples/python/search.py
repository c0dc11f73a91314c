"""A scikit-learn grid search, whose fits run on the domain."""

import joblib
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import dandori.joblib  # noqa: F401 - it registers the back end

images, digits = load_digits(return_X_y=True)
search = GridSearchCV(SVC(), {"C": [0.1, 10], "gamma": [0.001, 0.01]}, cv=3)
with joblib.parallel_backend("dandori", memory="1G"):
    search.fit(images, digits)
print(f"best: {search.best_params_}, accuracy {search.best_score_:.4f}")
