#!/usr/bin/env bash
# Checks the Python package, its tests and its samples with ruff and mypy, which setup/python.sh installs.
set -euo pipefail
cd "$(dirname "$0")/../python"
PATH=/opt/dandori-python/bin:$PATH
sources=(dandori tests ../samples/python ../user-scheduler/src/test/resources/org/dandori/slurm/clients)
ruff format --no-cache --config pyproject.toml --diff "${sources[@]}"
ruff check --no-cache --config pyproject.toml "${sources[@]}"
mypy --cache-dir ../target/mypy "${sources[@]}"
