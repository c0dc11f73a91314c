#!/usr/bin/env bash
# Puts three faults of the first release back, one at a time, into a scratch copy of this checkout, and expects the
# differential test to catch each. Needs root. The logs are left in target/old-faults.
#
#   old-faults.sh [COMMAND...]     the command runs the test in the copy; by default Maven does, with seeds 1 to 24
set -euo pipefail
cd "$(dirname "$0")/.."
(($#)) || set -- mvn -B -ntp -Psystem -pl user-scheduler -am test -Dtest=DifferentialTest \
  -Dsurefire.failIfNoSpecifiedTests=false -Ddandori.seeds=1-24
test_command=("$@")
logs=$PWD/target/old-faults
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$logs"
git clone -q . "$scratch"
git diff --binary HEAD | git -C "$scratch" apply --allow-empty --index
cd "$scratch"
status=0

# expect_caught NAME CLASS TEXT REPLACEMENT
expect_caught() {
  local name=$1 file source seeds
  file=$(git ls-files "*/src/main/*/$2.java")
  source=$(<"$file")
  [[ $source == *"$3"* ]] || { echo "$name: $file no longer has '$3'" >&2; exit 2; }
  printf '%s\n' "${source/"$3"/"$4"}" >"$file"
  "${test_command[@]}" >"$logs/$name.log" 2>&1 || true
  git checkout -q -- "$file"
  # A build that fails has caught nothing.
  if seeds=$(grep -m1 -oP '^Failed seeds: \[\K[^]]+' "$logs/$name.log"); then
    echo "$name: caught by seeds $seeds"
  else
    echo "$name: NOT CAUGHT; see $logs/$name.log"
    status=1
  fi
}

expect_caught variables-ignored OutputRecord \
  'for (String name : named.variables())' 'for (String name : List.<String>of())'
expect_caught outputs-not-set-aside InPlaceOutputs \
  'for (String output : task.outputs()) {' 'for (String output : List.<String>of()) {'
expect_caught jobs-overlap FileConflicts \
  'jobs.add(job);' 'jobs.remove(job);'
exit $status
