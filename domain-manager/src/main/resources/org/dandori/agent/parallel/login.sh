#!/bin/sh
# What mpirun calls in place of ssh: leaves the command for the agent, which takes it to the rank.
. "$DANDORI_RANK_TOOLS/../checks"
refuse_on_every_rank mpirun
rank=$1
shift
case $rank in
rank-*[!0-9]* | rank-) number=0 ;;
rank-*) number=${rank#rank-} ;;
*) number=0 ;;
esac
if [ "$number" -lt 1 ] || [ "$number" -ge "$DANDORI_RANKS" ]; then
    refuse "mpirun cannot start anything on $rank; leave out --host and --hostfile, and it uses the task's ranks"
fi
: >"$DANDORI_RANK_FOLDER/launched"

# A launcher that was named by its path has not been checked, nor told how each rank finds its own folder.
needs_same_path=
if [ -z "${DANDORI_LAUNCHER_CHECKED-}" ]; then
    case $1 in *hydra_pmi_proxy*) own=MPICH ;; *) own='Open MPI' ;; esac
    words=$(tr '\0' '\n' 2>/dev/null </proc/$PPID/cmdline || ps -ww -o args= -p $PPID | tr ' ' '\n')
    launcher=$(printf '%s\n' "$words" | head -n 1)
    printf '%s\n' "$words" | tail -n +2 | while IFS= read -r word; do
        refuse_other_mpi "$own" "$launcher" "$word"
    done || exit 2
    printf '%s\n' "$words" | grep -Eq '^--?wd(ir)?$' || needs_same_path=1
fi
quoted() {
    printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")"
}
here=$(pwd -P)/
top=$(cd "$DANDORI_FOLDER" && pwd -P)/
draft=$(mktemp "$DANDORI_RANK_FOLDER/draft-XXXXXXXX") || exit 1
{
    echo "# ${draft##*/}"
    printf "cd \"\$DANDORI_FOLDER\" && cd -- '%s' || exit 1\n" "$(printf '%s.' "${here#"$top"}" | sed "s/'/'\\\\''/g")"
    if [ -n "$needs_same_path" ]; then
        # Its processes would run in some other folder, and read and write the wrong files.
        echo "[ \"\$DANDORI_NODE\" = $(quoted "$DANDORI_NODE") ] || [ . -ef $(quoted "$here") ] || {"
        echo '. "$DANDORI_RANK_TOOLS/../checks"'
        echo "refuse $(quoted "$launcher") \"was called by its path, but the task's folder has another path on \$DANDORI_NODE.\"" \
            "\"Put its folder on the PATH in 'setup', and call plain mpirun.\""
        echo '}'
    fi
    # MPICH's processes expect the launcher's variables. Those that describe a rank, its node or its account stay behind.
    case $1 in *hydra_pmi_proxy*) (
        for name in $(env | sed -n 's/^\([A-Za-z_][A-Za-z0-9_]*\)=.*/\1/p'); do
            case $name in
            DANDORI_* | *_VISIBLE_DEVICES | GPU_DEVICE_ORDINAL | OMPI_* | PRTE_* | SLURM_* | TMPDIR | PWD | OLDPWD | \
                HOME | USER | LOGNAME | HOSTNAME | SHELLOPTS | BASHOPTS | XDG_RUNTIME_DIR) unset "$name" 2>/dev/null ;;
            esac
        done
        echo 'own_path=$PATH'
        export -p
        echo 'PATH=$PATH:$own_path'
    ) ;; esac
    # A program of the other MPI may be hidden in a script. With this it fails, and does not run as a separate copy.
    case $1 in *hydra_pmi_proxy*) other=PMIX_NAMESPACE ;; *) other=PMI_PORT ;; esac
    echo "export $other=this_program_was_built_with_another_MPI_than_its_mpirun"
    # As with ssh, the words are one command for the shell at the far end.
    before=
    for word; do
        # mpirun passes on where its own session lies, but each rank has a folder of its own for that.
        [ "$word" != "\"$DANDORI_RANK_FOLDER\"" ] || word='"$DANDORI_RANK_FOLDER"'
        # MPICH gives this machine's name, which the others may not know.
        [ "$before" != --control-port ] || word=${DANDORI_PEERS%% *}:${word##*:}
        # The daemon must stay the rank's child.
        [ "$word" = --daemonize ] || printf '%s ' "$word"
        before=$word
    done
    echo
} >"$draft" && mv "$draft" "$DANDORI_RANK_FOLDER/$rank" || exit 1
# MPICH takes a login that ends before its daemon has called for a failure, and at the end waits for every login.
case $1 in *hydra_pmi_proxy*) ;; *) exit 0 ;; esac
mark=$DANDORI_RANK_FOLDER/awaited-draft${draft##*-}
: >"$mark"
waited=0
while [ -e "$mark" ] && [ $((waited += 1)) -le 600 ]; do sleep 0.1; done
rm -f "$mark"
