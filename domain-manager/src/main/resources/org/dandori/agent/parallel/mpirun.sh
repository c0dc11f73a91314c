#!/bin/sh
# Stands before the real mpirun in a task with several ranks. Called as "launch", it is given the real one's path.
name=${0##*/}
real=
if [ "$name" = launch ]; then
    real=$1 name=${1##*/}
    shift
fi
. "$DANDORI_RANK_TOOLS/../checks"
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
case $* in --version | -V | --help | -h) exec "$real" "$@" ;; esac
refuse_on_every_rank "$name"

# Any other launcher would pass over the ranks, and run what it liked on this node alone.
version=$("$real" --version 2>&1 </dev/null)
case $version in
*'(Open MPI) '[345].* | *'(OpenRTE) '[34].* | *'(PRRTE) '*) own='Open MPI' ;;
*'HYDRA build details'*) own=MPICH ;;
*)
    refuse "cannot give the task's ranks to $real, which is neither Open MPI 4 or 5 nor MPICH. Its --version says:" \
        "$(printf '%s\n' "$version" | head -n 1). To use it on one node, ask for cpus in place of ranks."
    ;;
esac
for word; do
    refuse_other_mpi "$own" "$real" "$word"
done
: >"$DANDORI_RANK_FOLDER/launched"
export DANDORI_LAUNCHER_CHECKED=1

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
