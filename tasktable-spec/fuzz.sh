#!/bin/sh
# Runs Jazzer on the table readers for a number of seconds (default 60). Findings are left in target/fuzz.
set -eu
cd "$(dirname "$0")"
version=0.30.0
mvn -B -q test-compile dependency:build-classpath -Dmdep.outputFile=target/fuzz/classpath
for jar in jazzer jazzer-api; do
    mvn -B -q dependency:copy -Dartifact=com.code-intelligence:$jar:$version -DoutputDirectory=target/fuzz
done
cd target/fuzz
classpath="../classes:../test-classes:$(cat classpath):jazzer-$version.jar:jazzer-api-$version.jar"
target=org.dandori.internal.reader.ReaderFuzzer
mkdir -p corpus
export LC_ALL=C.UTF-8
java -cp "$classpath" $target corpus
exec java -cp "$classpath" com.code_intelligence.jazzer.Jazzer --target_class=$target \
    '--instrumentation_includes=org.dandori.**' -max_len=1000 -max_total_time="${1:-60}" corpus
