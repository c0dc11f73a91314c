#!/bin/sh
# Stands before the real mpirun in a task with several ranks. Called as "launch", it is given the real one's path.
name=${0##*/}
real=
if [ "$name" = launch ]; then
    real=$1 name=${1##*/}
    shift
fi
if [ -z "${DANDORI_RANK_FOLDER-}" ]; then
    echo "dandori: each of the task's $DANDORI_RANKS ranks has called $name. Add 'env: {DANDORI_MPI: 1}' to the task:" \
        "then only rank 0 runs its command, and $name uses all the ranks. DANDORI_MPI: 0 lets each rank run its own." >&2
    exit 2
fi
set -f
IFS=:
for folder in $PATH; do
    if [ -z "$real" ] && [ "$folder" != "$DANDORI_RANK_TOOLS" ] && [ -x "$folder/$name" ] && [ ! -d "$folder/$name" ]; then
        real=$folder/$name
    fi
done
unset IFS
if [ ! -x "$real" ]; then
    echo "dandori: ${real:-$name}: not found" >&2
    exit 127
fi

# Any other launcher would pass over the ranks, and run what it liked on this node alone.
version=$("$real" --version 2>&1 </dev/null)
case $version in
*'(Open MPI) '[345].* | *'(OpenRTE) '[34].* | *'(PRRTE) '*) own='Open MPI' other=MPICH library='libmpi(ch)?\.so\.12' ;;
*'HYDRA build details'*) own=MPICH other='Open MPI' library='libmpi\.so\.40' ;;
*)
    echo "dandori: cannot give the task's ranks to $real, which is neither Open MPI 4 or 5 nor MPICH. Its --version says:" \
        "$(printf '%s\n' "$version" | head -n 1). To use it on one node, ask for cpus in place of ranks." >&2
    exit 2
    ;;
esac

# Under the wrong launcher each process takes itself for rank 0 of 1, and succeeds. An MPICH with PMIx suits both.
for word; do
    program=$(command -v -- "$word" 2>/dev/null) || continue
    [ -f "$program" ] || continue
    libraries=$(ldd "$program" 2>/dev/null) || continue
    case $own:$libraries in 'Open MPI:'*libpmix*) continue ;; esac
    if printf '%s\n' "$libraries" | grep -Eq "$library"; then
        echo "dandori: $word was built with $other, but $real is $own's, and would run $DANDORI_RANKS separate copies of it." \
            "Put $other first on the PATH, or build the program again." >&2
        exit 2
    fi
done

# mpirun sends $PWD to every daemon, but the job's folder has another path on a node that does not share it.
# This path means "where you are" to each of them.
here=/proc/self/cwd
[ -d $here ] || exec "$real" "$@"
# Open MPI 5 takes no notice of $PWD. It is told for each program, unless the user has named a folder.
case $version in *'(Open MPI) 5.'* | *'(PRRTE) '*)
    case " $* " in *' -wd'* | *' --wd'* | *' --version '* | *' --help '*) ;; *)
        for word; do
            shift
            set -- "$@" "$word"
            [ "$word" != : ] || set -- "$@" --wdir $here
        done
        set -- --wdir $here "$@"
        ;;
    esac
    ;;
esac
exec env PWD=$here "$real" "$@"
