# Nextflow: an array, a retry after a failure, and a second failure at which it cancels what still runs.
cat >nextflow.config <<'END'
process {
    executor = 'slurm'
    queue = 'their-queue'
    memory = 300.MB
    time = 20.min
}
executor.pollInterval = '500 ms'
executor.queueStatInterval = '3 sec'
END
cat >main.nf <<'END'
process twice {
    array 2
    input: val number
    output: path 'twice'
    script: "echo \$((2 * $number)) >twice"
}
process gather {
    errorStrategy 'retry'
    publishDir '.', mode: 'copy'
    input: path 'part'
    output: path 'gathered'
    script: "[ $task.attempt = 2 ]; sort -n part* >gathered"
}
process endless {
    script: "echo \$SLURM_JOB_ID >$launchDir/endless; sleep 600"
}
process broken {
    input: path gathered
    script: "until [ -s $launchDir/endless -a -s $launchDir/gathered ]; do sleep 0.2; done; exit 9"
}
workflow {
    endless()
    Channel.of(1, 2, 3, 4) | twice | collect | gather | broken
}
END
/opt/dandori-nextflow/nextflow run main.nf -ansi-log false | tee said
[[ ${PIPESTATUS[0]} == 1 && $(xargs <gathered) == '2 4 6 8' ]]
grep -q 'terminated with an error exit status (9)' said
until [[ $(squeue -h -t all -o %t -j "$(<endless)") == CA ]]; do sleep 0.5; done
[[ $(grep -cE 'invalid status line|cannot be fetched' .nextflow.log) == 0 ]]
