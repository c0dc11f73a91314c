# Read by the script that stands before mpirun, and by the login that mpirun calls, which no full path passes by.

# The agent finds the note and fails the task, even if a script goes on as if mpirun had worked.
refuse() {
    echo "dandori: $*" >&2
    echo "$*" >>"$DANDORI_RANK_FOLDER/refused"
    exit 2
}

refuse_on_every_rank() {
    [ ! -e "$DANDORI_RANK_FOLDER/on-every-rank" ] ||
        refuse "each of the task's $DANDORI_RANKS ranks has called $1. Add 'env: {DANDORI_MPI: 1}' to the task:" \
            "then only rank 0 runs its command, and $1 uses all the ranks. DANDORI_MPI: 0 lets each rank run its own."
}

# Under the wrong launcher each process takes itself for rank 0 of 1, and succeeds. An MPICH with PMIx suits both.
# Takes the launcher's MPI, its path, and one of its arguments.
refuse_other_mpi() {
    program=$(command -v -- "$3" 2>/dev/null) && [ -f "$program" ] || return 0
    libraries=$(ldd "$program" 2>/dev/null) || return 0
    case $1:$libraries in
    'Open MPI:'*libpmix*) return 0 ;;
    'Open MPI:'*) other=MPICH library='libmpi(ch)?\.so\.12' ;;
    *) other='Open MPI' library='libmpi\.so\.40' ;;
    esac
    if printf '%s\n' "$libraries" | grep -Eq "$library"; then
        refuse "$3 was built with $other, but $2 is $1's, and would run $DANDORI_RANKS separate copies of it." \
            "Put $other first on the PATH, or build the program again."
    fi
}
