#!/bin/sh
# Runs Jazzer on the table readers, the other readers and the wire's JSON, each for a number of seconds (default 60).
# Findings are left in user-scheduler/target/fuzz.
set -eu
cd "$(dirname "$0")/.."
version=0.30.0
fuzz=$PWD/user-scheduler/target/fuzz
mvn -B -q -pl user-scheduler -am test-compile dependency:build-classpath -Dmdep.outputFile=target/fuzz/classpath
classpath=$PWD/tasktable-spec/target/test-classes:$fuzz/../classes:$fuzz/../test-classes:$(cat "$fuzz/classpath")
for jar in jazzer jazzer-api; do
    mvn -B -q -N dependency:copy -Dartifact=com.code-intelligence:$jar:$version -DoutputDirectory="$fuzz"
    classpath=$classpath:$fuzz/$jar-$version.jar
done
cd "$fuzz"
export LC_ALL=C.UTF-8
for target in internal.reader.ReaderFuzzer faults.InputFuzzer faults.WireFuzzer; do
    mkdir -p $target
    java -cp "$classpath" org.dandori.$target $target
    java -cp "$classpath" com.code_intelligence.jazzer.Jazzer --target_class=org.dandori.$target \
        '--instrumentation_includes=org.dandori.**' '--custom_hook_includes=org.dandori.**' \
        -max_len=1500 -max_total_time="${1:-60}" $target
done
