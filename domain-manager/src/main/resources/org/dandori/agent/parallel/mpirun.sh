#!/bin/sh
# Stands before the real mpirun in a task with several ranks.
name=${0##*/}
if [ -z "${DANDORI_RANK_FOLDER-}" ]; then
    echo "dandori: each of the task's $DANDORI_RANKS ranks has called $name. Add 'env: {DANDORI_MPI: 1}' to the task:" \
        "then only rank 0 runs its command, and $name uses all the ranks. DANDORI_MPI: 0 lets each rank run its own." >&2
    exit 2
fi
set -f
IFS=:
for folder in $PATH; do
    if [ "$folder" != "$DANDORI_RANK_TOOLS" ] && [ -x "$folder/$name" ] && [ ! -d "$folder/$name" ]; then
        # mpirun sends $PWD to every daemon, but the job's folder has another path on a node that does not share it.
        # This path means "where you are" to each of them.
        [ ! -d /proc/self/cwd ] || exec env PWD=/proc/self/cwd "$folder/$name" "$@"
        exec "$folder/$name" "$@"
    fi
done
echo "dandori: $name: not found" >&2
exit 127
