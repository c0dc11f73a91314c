#!/usr/bin/env bash
# A Slurm cluster of one node (8 CPUs, 8000 MB) on loopback, for tests. Needs root and Debian's slurm-wlm.
#
#   slurm.sh DIR         prints its port when it is ready; SLURM_CONF is then DIR/slurm.conf
#   slurm.sh DIR twin    instead has the names of a domain with two nodes (4 CPUs, 4000 MB), and accounting. As slurmdbd
#                        listens everywhere, it gets a network of its own: enter it with nsenter --net --uts
#
# It has a process namespace of its own, so it and all its jobs end when standard input does.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
twin=${2-}
[[ ${3-} == inside ]] ||
    exec unshare ${twin:+--net} --uts --pid --fork --kill-child --mount-proc bash "$0" "$1" "$twin" inside

hostname localhost # the daemons listen on the address of the machine's name
if [[ $twin ]]; then
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo # getaddrinfo does not count 127.0.0.1 as an address
fi
mkdir -p "$1"/{state,spool}
chmod 755 "$1"
cd "$1"
until port=$((10000 + RANDOM % 9000)); [[ -z $(ss -Hltn "sport = :$port or sport = :$((port + 1))") ]]; do :; done
export SLURM_CONF=$PWD/slurm.conf
cat >"$SLURM_CONF" <<EOF
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool/%n
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/%n.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
KillWait=5
EnforcePartLimits=ALL
EOF
if [[ $twin ]]; then
    nodes=(n1 n2)
    cat >>"$SLURM_CONF" <<EOF
ClusterName=dandori
FirstJobId=7001
AccountingStorageType=accounting_storage/slurmdbd
AccountingStoragePass=$PWD/munge.socket
AccountingStoreFlags=job_comment
SelectTypeParameters=CR_CPU
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=$((port + 1)) CPUs=4 RealMemory=4000
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=$((port + 2)) CPUs=4 RealMemory=4000
PartitionName=all Nodes=n[1-2] Default=YES State=UP
EOF
    (umask 077 && cat >slurmdbd.conf) <<EOF
AuthInfo=socket=$PWD/munge.socket
DbdHost=localhost
PidFile=$PWD/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageUser=root
EOF
else
    nodes=(localhost)
    cat >>"$SLURM_CONF" <<EOF
ClusterName=test
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=500
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=8000
PartitionName=short Nodes=ALL Default=YES MaxTime=10 State=UP
EOF
fi

await() {
    for _ in {1..600}; do
        "$@" 2>/dev/null && return
        sleep 0.1
    done
    echo "Slurm did not start: $(tail -qn 2 ./*.log | tr '\n' ' ')" >&2
    exit 1
}
listening() { [[ -n $(ss -Hltn "sport = :$1") ]]; }
idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }

mungekey --create --keyfile munge.key
munged --foreground --key-file "$PWD/munge.key" --socket "$PWD/munge.socket" --pid-file "$PWD/munged.pid" \
    --seed-file "$PWD/munged.seed" </dev/null &>munged.log &
await test -S munge.socket
if [[ $twin ]]; then
    export MYSQL_UNIX_PORT=$PWD/mariadb.socket
    database=(--no-defaults --datadir="$PWD/database" --user=root --innodb-flush-method=nosync --skip-sync-frm)
    mariadb-install-db "${database[@]}" --skip-test-db &>mariadb.log
    mariadbd "${database[@]}" --skip-networking --socket="$MYSQL_UNIX_PORT" </dev/null &>mariadb.log &
    await test -S "$MYSQL_UNIX_PORT"
    slurmdbd -D </dev/null &>slurmdbd.log &
    await listening 6819
fi
slurmctld -D </dev/null &>slurmctld.log &
await listening "$port"
for node in "${nodes[@]}"; do
    mkdir -p "spool/$node"
    slurmd -D -N "$node" </dev/null &>"slurmd-$node.log" &
done
await idle
echo "$port"
while read -r _; do :; done
