#!/bin/sh
# What ranks other than 0 run in an MPI task: the daemons that mpirun asks for, until rank 0 has ended.
folder=$DANDORI_RANK_FOLDER
# Whose account runs a task is the node's choice, so this rank may be root's though rank 0 is not.
export PRTE_ALLOW_RUN_AS_ROOT=1 PRTE_ALLOW_RUN_AS_ROOT_CONFIRM=1
waited=0
failure=0
until [ -e "$folder/ended" ]; do
    if [ -e "$folder/order" ]; then
        mv "$folder/order" "$folder/current"
        # Daemons on one machine would otherwise share a session folder, and the first to end would delete it.
        OMPI_MCA_orte_tmpdir_base=$folder PRTE_MCA_prte_tmpdir_base=$folder /bin/sh "$folder/current"
        failure=$?
        mv "$folder/current" "$folder/finished"
        waited=0
    elif [ "$waited" -lt 60 ]; then
        waited=$((waited + 1))
        sleep 0.05
    elif [ "$failure" = 0 ]; then
        sleep 0.25
    else
        # Where the program failed, rank 0 has said so by now. It would wait for ever for a daemon that never called.
        echo "dandori: MPI's daemon ended with status $failure on $DANDORI_NODE. Every node needs the same MPI," \
            "and must reach the others over TCP." >&2
        exit "$failure"
    fi
done
[ -e "$folder/finished" ] || echo "dandori: no launcher started a process in rank $DANDORI_RANK." >&2
