# The calls that Snakemake's Slurm plug-in 2.7 makes, for a rule that succeeds, one that fails and one that is cancelled.
set -x
run=0e6b2f1c-5d7a-4c1e-9b0a-3f2d8c7e6a51
[[ $(sinfo -o %P | grep -F '*') == 'all*' ]]
[[ $(scontrol show config | grep -cE '^(MinJobAge += [0-9]+ sec|MaxArraySize += [0-9]+)$') == 2 ]]
sacct -nu "$(id -un)" -o Account%256 '|' tail -1 && exit 1
accounts=$(sacctmgr -n -s list user "$(id -un)" format=account%256)$(sshare -U --format Account%256 --noheader)
[[ -z $accounts ]]

rule() {
  sbatch --parsable --job-name $run --output "$PWD/$1-%j.log" --export=ALL --comment "rule_$1" -A theirs -p all -t 10 \
    --mem 1000 --ntasks=1 --cpus-per-task=2 -D "$PWD" --wrap="$2"
}
good=$(rule good "echo 'echo \$SLURM_JOB_ID >made' | srun -n1 --cpu-bind=q --cpus-per-task=2 sh -s")
bad=$(rule bad 'srun -n1 --cpu-bind=q --cpus-per-task=2 false')
endless=$(rule endless 'sleep 600')
scancel "$endless" --clusters=all

printf '%s|COMPLETED\n%s|FAILED\n%s|CANCELLED\n' "$good" "$bad" "$endless" >wanted
until sacct -X --parsable2 --clusters all --noheader --format=JobIdRaw,State --name $run \
  --starttime "$(date -d '2 days ago' +%FT%H:00)" --endtime now >states && ! grep -E 'PENDING|RUNNING' states; do
  sleep 1
done
diff wanted states
squeue '--format=%i|%T' --states=all --noheader --name $run | sort -n | diff wanted -
[[ $(<made) == "$good" ]]
sacct -j "$bad.0" --format=Reason --noheader
[[ $(sacct -j "$bad" -n -X -o nodelist%-256 | xargs) == n[12] ]]
sacct --name $run --parsable2 --noheader --format=JobID,JobName,Comment,Elapsed,TotalCPU,NNodes,NCPUS,MaxRSS,ReqMem |
  grep -E "^$good\|$run\|rule_good\|[0-9:]+\|[0-9:.]+\|1\|2\|\|1000M$"
