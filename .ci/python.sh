#!/usr/bin/env bash
# Checks the Python package, its tests, its samples and the benchmarks with ruff and mypy, which setup/python.sh installs.
set -euo pipefail
cd "$(dirname "$0")/../python"
PATH=/opt/dandori-python/bin:$PATH
sources=(dandori tests ../samples/python ../user-scheduler/src/test/resources/org/dandori/slurm/clients)
ruff format --no-cache --config pyproject.toml --diff "${sources[@]}"
ruff check --no-cache --config pyproject.toml "${sources[@]}"
mypy --cache-dir ../target/mypy "${sources[@]}"

# One folder at a time, since each has a script named run.
for folder in ../samples/benchmarks/*/; do
    mapfile -t sources < <(find "$folder" -type f \( -name '*.py' -o -exec grep -q '^#!/usr/bin/env python3$' {} \; \) -print)
    ((${#sources[@]})) || continue
    ruff format --no-cache --config pyproject.toml --target-version py311 --diff "${sources[@]}"
    ruff check --no-cache --config pyproject.toml --target-version py311 "${sources[@]}"
    mypy --cache-dir ../target/mypy "${sources[@]}"
done
