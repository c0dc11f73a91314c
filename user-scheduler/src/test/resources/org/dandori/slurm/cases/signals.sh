cat >task.sh <<'END'
#!/bin/bash
trap 'echo task USR1; touch task-got' USR1
trap 'echo task TERM; exit 0' TERM
touch ready
while :; do read -rt 0.1 <>pipe; done
END
cat >job.sh <<'END'
#!/bin/bash
trap 'echo script USR1; touch script-got' USR1
srun ./task.sh &
while :; do wait; done
END
chmod +x task.sh
mkfifo pipe
id=$(submit -w n1 -o log job.sh)
await test -e ready
show scancel --signal=USR1 "$id"
await test -e task-got
show scancel -b -s USR1 "$id"
await test -e script-got
show scancel "$id"
outcome "$id" | grep -vF .0
grep -E '^(task|script) ' log
grep -o 'slurmstepd.*: error: ... JOB .* CANCELLED AT' log | sed 's/^slurmstepd-n1/slurmstepd/'
show squeue -h -t all -o '%i %t %T' -j "$id"
refused scancel --signal=USR1 "$id"
show scancel "$id"

id=$(submit -o again --open-mode=append --wrap 'echo "$SLURM_JOB_ID restarts=$SLURM_RESTART_COUNT"
  [ -n "$SLURM_RESTART_COUNT" ] || { touch once; exec sleep 100; }')
await test -e once
show scontrol requeuehold "$id"
waiting() { [[ $(squeue -h -o %t -j "$id") == PD ]]; }
pause=1 await waiting
scontrol release "$id"
# Slurm would otherwise wait for two minutes.
scontrol update JobId="$id" StartTime=now 2>/dev/null
await grep -q restarts=1 again
outcome "$id" -X
grep restarts again
