#!/bin/sh
# Leaves conda-forge's Open MPI 5 and MPICH under /opt, beside Debian's Open MPI 4.
set -eu
for wanted in openmpi5:openmpi=5 mpich:mpich=4; do
    prefix=/opt/dandori-${wanted%%:*}
    [ ! -x "$prefix/bin/mpirun" ] || continue
    command -v micromamba >/dev/null || {
        echo "found no micromamba to install ${wanted#*:} with" >&2
        exit 1
    }
    # Tasks read it under other accounts.
    (umask 022 && micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "${wanted#*:}")
done
