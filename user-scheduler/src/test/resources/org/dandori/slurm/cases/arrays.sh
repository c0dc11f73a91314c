cat >element.sh <<'END'
#!/bin/bash
mkdir running || echo "not alone"
./variables | grep ARRAY
echo "last: $((SLURM_JOB_ID == SLURM_ARRAY_JOB_ID))"
touch begun
until [[ -e go ]]; do sleep 0.1; done
rmdir running
[[ $SLURM_ARRAY_TASK_ID != 3 ]]
END
array=$(submit --array=1-7:2%1 -w n1 -o 'out-%A_%3a' element.sh)
after_ok=$(submit -J ok --dependency="afterok:$array" --wrap true)
after_one=$(submit -J one --dependency="afterok:${array}_1" --hold --wrap true)
after_any=$(submit -J any --dependency="afterany:$array" -o any.log --wrap 'ls out-*')
not_ok=$(submit -J notok --dependency="afternotok:$array" --wrap true)
await test -e begun
show squeue -h -r -S i -o '%i %t %K %F' -j "$array"
show squeue -h -o '%i %r %E' -j "$after_ok" | sed 's/_\*//'
show scancel "${array}_5"
touch go
outcome "$after_any,$not_ok" -X
outcome "${array}_1,${array}_3,${array}_7" -X
files out-* any.log
never() { [[ $(squeue -h -o %r -j "$after_ok") == DependencyNeverSatisfied ]]; }
pause=1 await never
show squeue -j "$after_ok"
scontrol release "$after_one"
scancel --name=ok
outcome "$after_ok,$after_one" -X

submit -J same -o same.log --wrap 'sleep 1; echo first' >/dev/null
sbatch -W -J same -d singleton -o same.log --open-mode=append --wrap 'echo second'
files same.log
