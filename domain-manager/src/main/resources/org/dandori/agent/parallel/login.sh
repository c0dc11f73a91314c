#!/bin/sh
# What mpirun calls in place of ssh: leaves the command for the agent, which takes it to the rank.
rank=$1
shift
case $rank in
rank-*[!0-9]* | rank-) number=0 ;;
rank-*) number=${rank#rank-} ;;
*) number=0 ;;
esac
if [ "$number" -lt 1 ] || [ "$number" -ge "$DANDORI_RANKS" ]; then
    echo "dandori: mpirun cannot start anything on $rank; leave out --host and --hostfile, and it uses the task's ranks" >&2
    exit 1
fi
here=$(pwd -P)/
top=$(cd "$DANDORI_FOLDER" && pwd -P)/
draft=$(mktemp "$DANDORI_RANK_FOLDER/draft-XXXXXXXX") || exit 1
{
    echo "# ${draft##*/}"
    printf "cd \"\$DANDORI_FOLDER\" && cd -- '%s' || exit 1\n" "$(printf '%s.' "${here#"$top"}" | sed "s/'/'\\\\''/g")"
    # As with ssh, the words are one command for the shell at the far end.
    for word; do
        # mpirun passes on where its own session lies, but each rank has a folder of its own for that.
        [ "$word" != "\"$DANDORI_RANK_FOLDER\"" ] || word='"$DANDORI_RANK_FOLDER"'
        printf '%s ' "$word"
    done
    echo
} >"$draft" && mv "$draft" "$DANDORI_RANK_FOLDER/$rank"
