show sinfo
show sinfo -N
show sinfo -s
show sinfo -a -o '%P %G %l %p %c %m'
show sinfo -h -O NodeList:8,CPUsState,Memory:.7
show scontrol show hostnames 'a[08-10],b'
show scontrol show hostlist a1,a2,a3,b
scontrol show config | grep -E '^(MinJobAge|ClusterName) '

running=$(submit -J a-long-job-name -w n2 -c2 -t 1-2 --mem=300 --comment='rule x' -o log --wrap 'touch begun; sleep 100')
held=$(submit -J held --hold --array=1-3,7%2 --wrap true)
later=$(submit -J later --begin=now+1hour --wrap true)
await test -e begun
show squeue | sed -E 's/ [0-9]:[0-9]{2} / M:SS /'
show squeue --noheader -o '%i %t' -t all -u "$(id -un)" --name held,later
show squeue -O JobArrayID,StateCompact,Reason --me
show squeue --user="$(id -un)" --states=PD,CF,RF,RH,RQ,SE --noheader --format=%i -r
show squeue --format='%i|%T|%.12l|%8m|%k|%N' --states=all --name a-long-job-name
show sinfo -N -h -o '%N %t %C'
scontrol show job "$running" | tr ' ' '\n' |
  grep -E '^(JobId|JobName|JobState|Reason|ExitCode|TimeLimit|NodeList|BatchHost|NumNodes|NumCPUs|WorkDir|StdOut|Restarts)='
listed() { [[ $(sacct -n -X -j "$running,$held,$later" | wc -l) == 3 ]]; }
pause=1 await listed
show sacct -j "$running,$held"
show sacct -X --noheader --format=jobid,state%20 --job "$running,$later"
show sacct -o JobID,State,NodeList --parsable2 -j "$held" -j "$running"
show sacct -X -p -o JobIDRaw,Timelimit,ReqMem,NCPUS,End -j "$running"
show scancel "$running" "$held" "$later"
outcome "$running,$held,$later" -X
show squeue
