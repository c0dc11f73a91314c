#!/bin/sh
# Leaves conda-forge's Apptainer at /opt/dandori-apptainer, as Debian 12 has none.
set -eu
prefix=/opt/dandori-apptainer
[ ! -x "$prefix/bin/apptainer" ] || exit 0
command -v micromamba >/dev/null || {
    echo "found no micromamba to install Apptainer with" >&2
    exit 1
}
# Tasks run it under other accounts.
umask 022
micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge apptainer=1.4
