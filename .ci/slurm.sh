#!/usr/bin/env bash
# A Slurm cluster of one node (8 CPUs, 8000 MB) on loopback, for tests. Needs root and Debian's slurm-wlm.
#
#   slurm.sh DIR     prints its port when it is ready; SLURM_CONF is then DIR/slurm.conf
#
# It has a process namespace of its own, so it and all its jobs end when standard input does.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
[[ ${2-} == inside ]] || exec unshare --uts --pid --fork --kill-child --mount-proc bash "$0" "$1" inside

hostname localhost # the daemons listen on the address of the machine's name
mkdir -p "$1"/{state,spool}
chmod 755 "$1"
cd "$1"
until port=$((10000 + RANDOM % 9000)); [[ -z $(ss -Hltn "sport = :$port or sport = :$((port + 1))") ]]; do :; done
export SLURM_CONF=$PWD/slurm.conf
cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=500
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
KillWait=5
EnforcePartLimits=ALL
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=8000
PartitionName=short Nodes=ALL Default=YES MaxTime=10 State=UP
EOF

await() {
    for _ in {1..600}; do
        "$@" 2>/dev/null && return
        sleep 0.1
    done
    echo "Slurm did not start: $(tail -qn 2 ./*.log | tr '\n' ' ')" >&2
    exit 1
}
listening() { [[ -n $(ss -Hltn "sport = :$port") ]]; }
idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }

mungekey --create --keyfile munge.key
munged --foreground --key-file "$PWD/munge.key" --socket "$PWD/munge.socket" --pid-file "$PWD/munged.pid" \
    --seed-file "$PWD/munged.seed" </dev/null &>munged.log &
await test -S munge.socket
slurmctld -D </dev/null &>slurmctld.log &
await listening
slurmd -D </dev/null &>slurmd.log &
await idle
echo "$port"
while read -r _; do :; done
