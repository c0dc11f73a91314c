mkdir sub
cat >job.sh <<'END'
#!/bin/bash
# A comment, and then a blank line.

#SBATCH -J first --job-name "two words" # the later one wins
#SBATCH --out=%x-%j.log -e err-%u-%4t
#SBATCH --time=0:90 --mem=1G -w n1
 #SBATCH --hold
#SBATCH -c2#a comment
echo "arguments: $# $1 $2"
#SBATCH --hold
[[ $0 != *job.sh ]] && echo "a copy"
echo "$GREETING in ${PWD##*/}"
greet
echo complaint >&2
../variables
exit 3
END
greet() { echo "a function"; }
export -f greet
id=$(GREETING=hello submit --hold -D sub job.sh one --dependency=two)
rm job.sh
show squeue -j "$id" -o '%i|%j|%l|%m|%C|%D|%T|%r|%P|%Z|%n'
show scontrol release "$id"
outcome "$id"
files sub/*

show sbatch --wait -w n2 -o wrapped --export=A=1 --wrap 'echo "$A-$HOME_SWEET"; exit 7'
echo old >appended
HOME_SWEET=x SBATCH_JOB_NAME=named show sbatch -W -o appended --open-mode=append --export=ALL,A=2 \
  --wrap 'echo "$A-$HOME_SWEET $SLURM_JOB_NAME"'
files wrapped appended

killed=$(printf '#!/bin/sh\nkill -9 $$\n' | submit)
lost=$(submit -o no/such/folder --wrap true)
missing=$(submit --wrap no-such-program)
outcome "$killed,$lost,$missing" -X
