# What the cases share. Each is run against Slurm and against Dandori, and must print the same.
exec 2>&1 </dev/null

# Prints a command, its output and its status.
show() {
  echo "\$ $*"
  "$@"
  echo "status $?"
}

# For a refusal, whose words are each program's own.
refused() {
  "$@" >/dev/null 2>&1
  echo "$* => $?"
}

submit() { sbatch --parsable "$@"; }

await() {
  local deadline=$((SECONDS + 120))
  until "$@"; do
    ((SECONDS < deadline)) || { echo "$RANDOM gave up on: $*" && return 1; }
    sleep "${pause:-0.1}"
  done
}

# Slurm's accounting lags, and calls a short job "allocation" at first.
has_ended() {
  local states element
  for element in ${1//,/ }; do
    [[ $element != *_* || $(sacct -n -P -X -o JobID -j "$element") == "$element" ]] || return 1
  done
  states=$(sacct -n -P -o JobName,State -j "$1") && [[ $states && ! $states =~ allocation|PENDING|RUNNING|REQUEUED ]] &&
    [[ -z $(squeue -h -j "$1" 2>/dev/null) ]]
}

ended() { pause=1 await has_ended "$1"; }

# Slurm adds who cancelled, which Snakemake cannot read.
outcome() {
  ended "$1"
  sacct -n -P -o JobID,JobName,State,ExitCode -j "$1" "${@:2}" | sed 's/CANCELLED by [0-9]*/CANCELLED/' | LC_ALL=C sort
}

files() { tail -v -n +1 "$@"; }

cat >variables <<'END'
#!/bin/bash
# Less those that describe Slurm's own daemons, or the machine.
env | grep -E '^SLURMD?_' | sort | grep -vE -e '^SLURM_(CONF|WORKING_CLUSTER|PRIO_PROCESS|NODE_ALIASES|TOPOLOGY_.*|UMASK)=' \
  -e '^SLURM_(TASK_PID|SUBMIT_HOST|SRUN_COMM_.*|LAUNCH_NODE_IPADDR|STEP_LAUNCHER_PORT|SCRIPT_CONTEXT)=' \
  -e '^SLURM(D_DEBUG|_DISTRIBUTION|_.*_PACK_GROUP_0)='
END
chmod +x variables
