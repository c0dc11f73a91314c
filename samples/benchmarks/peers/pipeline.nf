// Sixteen samples, each trimmed and then aligned, and one report. A task sleeps for its work over its node's speed.
def work(seconds) {
    def cases = params.speeds.collect { node, speed -> "$node) sleep ${seconds / speed};;" }.join(' ')
    "case \$SLURMD_NODENAME in $cases *) exit 1;; esac"
}

process trim {
    input: val sample
    output: val sample
    script: work(4)
}

process align {
    input: val sample
    output: val sample
    script: work(32)
}

process report {
    input: val samples
    script: work(16)
}

workflow {
    Channel.of(1..16) | trim | align | collect | report
}
