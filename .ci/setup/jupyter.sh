#!/bin/sh
# Leaves conda-forge's Jupyter server under /opt, for the test of forwarded ports.
set -eu
prefix=/opt/dandori-jupyter
[ ! -x "$prefix/bin/jupyter" ] || exit 0
command -v micromamba >/dev/null || {
    echo "found no micromamba to install Jupyter with" >&2
    exit 1
}
# Tasks read it under other accounts.
umask 022
micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge jupyter_server ipykernel
