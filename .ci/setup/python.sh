#!/bin/sh
# Leaves in /opt/dandori-python what checks the Python package: ruff, mypy, and current joblib and scikit-learn.
set -eu
prefix=/opt/dandori-python
[ ! -x "$prefix/bin/ruff" ] || exit 0
command -v micromamba >/dev/null || {
    echo "found no micromamba to install ruff, mypy and scikit-learn with" >&2
    exit 1
}
# Tasks read it under other accounts.
umask 022
micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    python=3.12 pip cloudpickle joblib scikit-learn ruff=0.16.9 mypy=1.20.0
