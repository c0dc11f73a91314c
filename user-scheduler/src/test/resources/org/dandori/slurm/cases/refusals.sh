printf 'echo\n' >bare.sh
printf '#!/bin/sh\r\necho\r\n' >dos.sh
printf '#!/bin/sh\n#SBATCH --time=5 stray\necho\n' >stray.sh
for script in bare.sh dos.sh stray.sh absent.sh; do
  refused sbatch "$script"
done
for option in --cpus=2 --frobnicate --mem=1.5G --time=soon --mem=9G -N3 '-N1 -c5' --array=3-1 --gres=gpu:1 -Cnothing \
  -Lnothing -wn9 '--mem=1G --mem-per-cpu=1G' -n0 --signal=WHAT --test-only; do
  # shellcheck disable=SC2086
  refused sbatch $option --wrap true
done
show squeue -j 9999
show sacct -n -j 9999
show scancel 9999
show scontrol show job 9999
refused squeue -t nonsense
refused sacct -o Nonsense
refused srun
