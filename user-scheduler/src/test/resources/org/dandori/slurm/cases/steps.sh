cat >job.sh <<'END'
#!/bin/bash
#SBATCH -N2 --ntasks-per-node=2 -o log
./variables
scontrol show hostnames
srun -l sh -c 'echo $SLURMD_NODENAME $SLURM_NODEID $SLURM_LOCALID' | sort
srun -N1 -n1 -w n2 ./variables
printf 'a\nb\n' | srun -n2 -o 'task-%t-%n-%s' cat
srun -n2 sh -c 'exit $((SLURM_PROCID * 5))'
echo "status $?"
srun -N1 -n1 no-such-program 2>/dev/null
echo "status $?"
srun -n9 true 2>/dev/null
echo "status $?"
umask 027
ulimit -Ss 5000
srun -N1 -n1 -w n2 bash -c 'umask; ulimit -Ss'
srun -N1 -n1 -w n2 seq 200000 | cksum
END
id=$(submit job.sh)
outcome "$id"
files log task-*
show sacct -j "$id" -o JobID,NNodes,NTasks,NodeList

srun -Q -n3 -N2 -m cyclic -l sh -c 'echo $SLURMD_NODENAME $SLURM_NTASKS' | sort
echo input | show srun -Q -w n1 sh -c 'cat; echo complaint >&2; exit 4' 2>errors
sort errors
show salloc -Q -N2 sh -c 'echo $SLURM_JOB_NODELIST; srun printenv SLURMD_NODENAME | sort; exit 6'
