#!/usr/bin/env bash
# How long `node add` takes for three hosts in namespaces, one without Java and two sharing a home, from nothing: no
# domain running and no Java trimmed yet. Beside it, the floor: plain ssh running `true` on the same hosts.
# Needs root and the packages in .ci/packages/ssh.txt. Fails if the median is 15 s or more.
#
#   node-add.sh [ROUNDS]          DANDORI names another launcher
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
dandori=${DANDORI:-$root/dandori}
"$dandori" version >/dev/null # builds, if need be

milliseconds() {
    local began=${EPOCHREALTIME/[.,]/}
    "$@" >&2 || return
    echo $(((${EPOCHREALTIME/[.,]/} - began) / 1000))
}

log_in() { printf '%s\n' bare left right | xargs -P 3 -I HOST ssh -F "$dir/ssh_config" HOST true; }
add() { "$dandori" node add -F "$dir/ssh_config" --dedicated bare left right; }

# Starts one of hosts.sh's commands, to last until this round closes the pipe.
hold() {
    read -r _ < <(exec 3>&-; "$root/.ci/hosts.sh" "$@" <"$dir/pipe")
}

round() (
    dir=$(mktemp -d) work=$(mktemp -d)
    export DANDORI_HOME=$dir/home
    mkfifo "$dir/pipe"
    exec 3<>"$dir/pipe"
    trap '"$dandori" stop --force >/dev/null 2>&1; exec 3>&-; sleep 1; rm -rf --one-file-system "$dir" "$work"' EXIT
    chmod 755 "$work"
    hold network "$dir"
    hold host "$dir" bare 2 --share "$work" --no-java
    hold host "$dir" left 3 --share "$work" --home nfs
    hold host "$dir" right 4 --share "$work" --home nfs
    floor=$(milliseconds log_in) && first=$(milliseconds add 3>&-) && again=$(milliseconds add) || exit
    cd "$work"
    for host in bare left right; do
        echo "tasks: [{run: 'test \$(uname -n) = $host', requires: {node: $host}}]" | "$dandori" run - >&2 || exit
    done
    echo "$first $again $floor"
)

results=$(for ((i = 0; i < ${1:-3}; i++)); do round || exit; done)
median() { cut -d ' ' -f "$1" <<<"$results" | sort -n | awk '{ v[NR] = $1 } END { print v[int((NR + 1) / 2)] }'; }
printf '%-24s %6d ms\n' 'node add, first time' "$(median 1)" 'node add, repeated' "$(median 2)" 'ssh true' "$(median 3)"
(($(median 1) < 15000))
