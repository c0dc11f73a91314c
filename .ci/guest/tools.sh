# What a check may use. A check is a script in checks/, which runs on this side in an empty folder.
# A failing command ends it, and an unmet expectation fails it at its end. It must leave the guest as it found it.
# shellcheck shell=bash disable=SC2016
set -Eeuo pipefail
# A command that fails within $(...) may end only its subshell.
trap 'unmet "status $? at ${BASH_SOURCE[0]##*/}:$LINENO"' ERR
scratch=$(mktemp -d)
undoing=() errexit=-e
export DANDORI_HOME=$scratch/home DANDORI_LINGER=no XDG_CACHE_HOME=$GUEST/host-cache
mkdir "$scratch/job"
cd "$scratch/job"

# afterwards COMMAND...: runs it when the check ends, however it ends. The last is the first to run.
afterwards() {
    undoing=("${*@Q}" "${undoing[@]}")
}

undo() {
    local step status=$?
    trap - ERR
    # Whatever was not done cannot be undone, and the rest still must be.
    errexit=+e
    for step in "${undoing[@]}"; do eval "$step" >/dev/null 2>&1 || true; done
    [[ ! -e $DANDORI_HOME ]] || dandori stop --force 2>/dev/null || true
    [[ ! -e $scratch/unmet ]] || status=1
    rm -rf "$scratch"
    exit $status
}
trap undo EXIT

# The command on this side, with a private domain of its own. It is many times quicker than the one in the guest.
dandori() {
    "$GUEST/product/usr/share/dandori/dandori" "$@"
}

# as ACCOUNT SCRIPT: runs it in a login of its own in the guest.
as() {
    ssh -F "$GUEST/ssh_config" "$1@guest" "set $errexit; $2"
}

# monitor COMMAND: for QEMU, such as "sendkey a".
monitor() {
    echo "$1" >"$GUEST/monitor.in"
    # QEMU would stall once nobody had read its answers for long.
    timeout 0.3 cat "$GUEST/monitor.out" >/dev/null || true
}

# expect WHAT PATTERN TEXT: the pattern is an extended regular expression.
expect() {
    if [[ $3 =~ $2 ]]; then
        echo "ok: $1"
    else
        unmet "$1"$'\n'"  wanted: $2"$'\n'"  found:  $3"
    fi
}

# eventually WHAT COMMAND...: what follows depends on it, so a wait in vain ends the check.
eventually() {
    local deadline=$((SECONDS + 1200))
    until "${@:2}" >/dev/null; do
        ((SECONDS < deadline)) || { unmet "$1" && exit 1; }
        sleep 3
    done
    echo "ok: $1"
}

unmet() {
    echo "FAILED: $1" | tee -a "$scratch/unmet" >&2
}

# node_is CONDITION: a condition in jq's language, on the guest's entry in "dandori nodes --json".
node_is() {
    dandori nodes --json | jq -e ".[] | select(.name == \"guest\") | $1"
}

# add_node [OPTION...] ACCOUNT@guest: makes the guest the only node. It ignores load, since the checks cause that.
add_node() {
    dandori domain start --no-local-node --lease 5m 2>/dev/null
    dandori node set --everywhere --max-load 0 --resume-after 30s --move-after 1h >/dev/null 2>&1
    afterwards remove_node
    # An emulated agent may take longer to start than node add waits.
    dandori node add -F "$GUEST/ssh_config" "$@" || eventually "the node joins" node_is '.state == "up"'
}

remove_node() {
    dandori node remove -F "$GUEST/ssh_config" "$@" guest
}

# start_services ACCOUNT [LEASE]: starts the package's manager and agent as the manual says, and logs that account in.
start_services() {
    afterwards as root "systemctl disable --now dandori-agent dandori-manager; systemctl reset-failed
        loginctl disable-linger $1; systemctl stop user-\$(id -u $1).slice
        rm -rf /etc/dandori-invite /var/lib/dandori-agent /var/lib/dandori/.dandori /home/$1/.dandori"
    began=$(as root 'date +%s; systemctl --quiet enable --now dandori-manager')
    logged dandori-manager 'The domain is running'
    admin 'node set --everywhere --max-load 0'
    # A later change would have the agent dial again, at the lowest weight and beside the check's own commands.
    [[ -z ${2-} ]] || admin "domain set --lease $2"
    admin 'node invite' | as root 'install -m 600 /dev/stdin /etc/dandori-invite; systemctl --quiet enable --now dandori-agent'
    admin "user add $1" | as "$1" 'dandori login "$(cat)"'
    logged dandori-agent 'joined as'
}

# admin ARGUMENTS: a command as the admin of that domain.
admin() {
    as root "cd /; runuser -u dandori -- dandori $1"
}

# logged UNIT TEXT: waits until the unit has logged the text, since the guest's time $began.
logged() {
    as root "grep -q -m 1 '$2' <(timeout 1200 journalctl --follow --lines all -u $1 --since @$began 2>&1)"
}

# Has carol's home automounted from a server that squashes root. Without nobind, autofs would not use NFS.
put_home_on_nfs() {
    afterwards as root 'loginctl disable-linger carol; systemctl stop user-$(id -u carol).slice autofs; umount -l /home/carol
        systemctl stop nfs-server; rm -rf /etc/auto.master.d/home.autofs /etc/exports.d /var/tmp/dandori-$(id -u carol) /srv/carol'
    as root 'cp -a /home/carol /srv/carol; mkdir -p /etc/exports.d
        echo "/srv/carol 127.0.0.1(rw,root_squash,no_subtree_check)" >/etc/exports.d/home.exports
        echo "/- /etc/auto.home nobind" >/etc/auto.master.d/home.autofs
        echo "/home/carol -fstype=nfs4 127.0.0.1:/srv/carol" >/etc/auto.home
        nfsconf --set nfsd grace-time 10; systemctl start nfs-server autofs'
    expect "the home is automounted" '^autofs.nfs4$' "$(as carol 'findmnt --noheadings --output FSTYPE /home/carol')"
    expect "root is squashed" 'Permission denied' "$(as root 'ls /home/carol 2>&1 || true')"
}

# Makes way for one task "spin", which the functions below call the spinner.
prepare_spinner() {
    afterwards as root 'rm -rf /run/spinner'
    as root 'rm -rf /run/spinner; mkdir -m 777 /run/spinner; mkfifo -m 666 /run/spinner/orders'
}

await_spinner() {
    eventually "the task has a cgroup of its own" \
        as root 'grep -qs "/[0-9]*-[0-9]*$" /proc/$(cat /run/spinner/pid 2>/dev/null || echo none)/cgroup'
}

end_spinner() {
    as root 'timeout 60 sh -c "echo end >/run/spinner/orders"'
}

# spinners_group FILE...: those files of the spinner's cgroup.
spinners_group() {
    as root 'read -r pid </run/spinner/pid; IFS=: read -r _ _ group </proc/$pid/cgroup; cd /sys/fs/cgroup$group; cat '"$*"
}

# spinner_is_frozen 0|1
spinner_is_frozen() {
    [[ $(spinners_group cgroup.events) == *"frozen $1"* ]]
}

# contend ACCOUNT [WRAPPER]: computes beside the spinner for a while, and prints the spinner's percentage of their time.
contend() {
    as "$1" "${2-} bash -es" <<'SCRIPT'
ticks() { read -ra fields <"/proc/$1/stat" && echo $((fields[13] + fields[14])); }
compute() { for ((end = SECONDS + $1; SECONDS < end; )); do :; done; }
cd /run/spinner
task=$(<pid)
touch busy
echo compute >orders
# A task that is not even trying would get no time either.
until read -ra fields <"/proc/$task/stat" && [[ ${fields[2]} == R ]]; do sleep 1; done
compute 3
theirs=$(ticks "$task") ours=$(ticks $$)
compute 15
theirs=$(($(ticks "$task") - theirs)) ours=$(($(ticks $$) - ours))
read -ra fields <"/proc/$task/stat"
rm busy
[[ ${fields[2]} == R ]]
printf '%d.%d\n' $((100 * theirs / (theirs + ours))) $((1000 * theirs / (theirs + ours) % 10))
SCRIPT
}

# expect_owner_first ACCOUNT [WRAPPER]
expect_owner_first() {
    local share
    share=$(contend "$@")
    expect "the task took $share% of a CPU that $1 wanted" '^[0-4]\.' "$share"
}

# Tries what the node says it enforces. Leaves the spinner waiting.
expect_cgroups() {
    local job
    expect "the node reports cgroups" 'freezing by cgroup v2, memory limits by cgroup v2, CPU limits by cgroup v2' \
        "$(dandori nodes guest)"
    prepare_spinner
    job=$(dandori submit --memory 40M -- spin 2>/dev/null)
    await_spinner
    expect "the task's cgroup has its limits" '^41943040.105000 100000$' "$(spinners_group memory.max cpu.max)"
    dandori suspend "$job" >/dev/null 2>&1
    eventually "the kernel freezes it" spinner_is_frozen 1
    dandori resume "$job" >/dev/null 2>&1
    eventually "the kernel thaws it" spinner_is_frozen 0
}

expect_memory_limit() {
    local before
    before=$(as root 'grep oom_kill /proc/vmstat | cut -d " " -f 2')
    expect "a task that passes its memory fails" 'memory.*status 1$' \
        "$(dandori run --memory 20M -- tail /dev/zero 2>&1 || echo status $?)"
    expect "the kernel ended it" "^oom_kill [0-9]+$" "$(as root "grep oom_kill /proc/vmstat | grep -vx 'oom_kill $before'")"
}

# expect_yielding WHAT COMMAND...: the spinner is left alone until it runs, and the command must then freeze it.
expect_yielding() {
    eventually "nobody is at the machine" spinner_is_frozen 0
    "${@:2}"
    eventually "$1" spinner_is_frozen 1
}

# Passes its input on, and prints it too. Opening /dev/stderr would empty a file that the run is logged to.
shown() {
    local text
    text=$(cat)
    printf '%s\n' "$text" >&2
    printf '%s\n' "$text"
}
