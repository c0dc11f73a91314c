# A job's folder on NFS, seen by the submitter and two nodes that each have a cache of their own.
# shellcheck shell=bash disable=SC2016
# The caches last ten minutes, so what is not asked of the server again stays out of date however slow the guest is.
# All mounts are one client to the server, which would recall no delegation from it, so it gives none.
afterwards as root 'systemctl stop "view-*"; systemctl stop nfs-server; sysctl -q fs.leases-enable=1
    rm -rf /etc/exports.d /srv/lab /lab /home/bob/.dandori /home/bob/{ran,broken}'
as root 'install -d -o bob /srv/lab; mkdir -p /lab /etc/exports.d; sysctl -q fs.leases-enable=0
    echo "/srv/lab 127.0.0.1(rw,root_squash,no_subtree_check)" >/etc/exports.d/lab.exports
    nfsconf --set nfsd grace-time 10; nfsconf --set lockd grace-time 10; systemctl start nfs-server'
# view NAME VERSION[,OPTION] COMMAND: starts a machine, which is a command with a mount of its own.
view() {
    as root "systemd-run --quiet --unit view-$1 -p PrivateMounts=yes -p EnvironmentFile=/etc/environment sh -c '
        mount -t nfs -o vers=$2,nosharecache,actimeo=600 127.0.0.1:/srv/lab /lab && exec runuser -u bob -- $3'"
}
# in_view NAME SCRIPT: runs it in the job's folder as that machine sees it. Its exit status is of no account.
in_view() {
    as root "nsenter --mount --target \$(systemctl show --value -p MainPID view-$1) \
        runuser -u bob -- bash -c \"cd /lab/job 2>/dev/null || cd /lab; \$(cat)\" || true" <<<"$2"
}
at_desk() { in_view desk "$1"; }
view desk 4.2 'sleep infinity'
as bob 'patiently dandori domain start --no-local-node --lease 5m; dandori node set --everywhere --max-load 0'
afterwards as bob 'dandori stop --force'
is_up() { as bob "dandori nodes --json | jq -e '.[] | select(.name == \"$1\") | .state == \"up\"'"; }
join() {
    view "$1" "$2" "dandori agent --join $(as bob 'dandori node invite 2>/dev/null') --name $1 --dedicated --cpus 2 --speed 1"
    eventually "node $1 joins" is_up "$1"
}
join one 4.2
join two 3

at_desk 'mkdir -p job/{data,steps,results}; cat >table <<"TABLE"
defaults: {strict: true}
tasks:
  - {id: make, run: "echo make >>@RAN; cat data/seed >>steps/made", inputs: [data/seed], outputs: [steps/made],
     requires: {node: @MAKER}}
  - {id: use, run: "echo use >>@RAN; cat steps/made >>results/used", inputs: [steps/made], outputs: [results/used],
     requires: {node: @READER}}
  - {id: copy, run: "echo copy >>@RAN; cat results/used >>results/copied", inputs: [results/used],
     outputs: [results/copied], folder: private, requires: {node: @MAKER}}
TABLE'

# run MAKER READER: prints any warning, the tasks that ran, and the results as the submitter then sees them.
run() {
    at_desk "sed 's/@MAKER/$1/; s/@READER/$2/; s,@RAN,/home/bob/ran,' ../table >table.yaml; : >~/ran
        timeout 400 dandori run table.yaml 2>&1 | grep -Ei 'warning|fail|error'
        echo ran \$(sort ~/ran), results \$(cat results/used results/copied 2>&1)"
}

# Both nodes and the submitter then remember that the outputs are not there.
start_afresh() {
    local look='ls -l data/seed steps/made results/used results/copied'
    at_desk "rm -f steps/* results/*; echo $1 >data/seed; $look"
    in_view one "ls steps results; $look"
    in_view two "ls steps results; $look"
} >/dev/null 2>&1

start_afresh 1
expect "each reads what the other has just made, and the submitter sees it all" '^ran copy make use, results 1 1$' \
    "$(run one two)"
expect "nothing runs twice" '^ran , results 1 1$' "$(run one two)"
at_desk 'echo 22 >data/seed'
expect "an edit reaches them all" '^ran copy make use, results 22 22$' "$(run one two)"
expect "and is not taken for one made meanwhile" '^ran , results 22 22$' "$(run one two)"

start_afresh 3
expect "one node makes all" '^ran copy make use, results 3 3$' "$(run one one)"
at_desk 'echo 4 >data/seed'
expect "the other does not add to outputs that it believed absent" '^ran copy make use, results 4 4$' \
    "$(run two two)"

at_desk 'mkdir ../tools; cat >../table <<"TABLE"
defaults: {strict: true}
tasks:
  - {id: split, run: "echo split >>@RAN; mkdir steps/parts; for part in $(cat data/seed); do /lab/tools/say $part >steps/parts/$part; done; test ! -e ~/broken",
     inputs: [data/seed], outputs: [steps/parts], requires: {node: @MAKER}}
  - {id: join, run: "echo join >>@RAN; cat steps/parts/* >>results/used", inputs: ["steps/parts/*"], outputs: [results/used],
     requires: {node: @READER}}
  - {id: ranks, run: "if [ $DANDORI_NODE = @MAKER ]; then echo ranks >>@RAN; cat results/used >>results/copied; fi",
     inputs: [results/used], outputs: [results/copied], ranks: 2, cpus: 2}
TABLE'
tool() { in_view "$1" "printf '#!/bin/sh\necho $2\$1\n' >/lab/tools/say; chmod +x /lab/tools/say"; }
tool desk x
start_afresh '1 2'
expect "a folder of parts, and ranks on both nodes" '^ran join ranks split, results x1 x2 x1 x2$' "$(run one two)"
at_desk 'echo 2 3 >data/seed; touch ~/broken'
expect "an attempt that fails on the other node destroys nothing" 'ran split, results x1 x2 x1 x2.1.2$' \
    "$(run two one && at_desk 'ls steps/parts; rm ~/broken')"
expect "no part of an earlier run is read" '^ran join ranks split, results x2 x3 x2 x3$' "$(run one two)"
expect "all of that is reused" '^ran , results x2 x3 x2 x3$' "$(run one two)"
tool two y
expect "a program that another machine has changed counts" '^ran join ranks split, results y2 y3 y2 y3$' "$(run one two)"
in_view two 'ls results >/dev/null; rm results/copied'
expect "and so does an output that it has deleted" '^ran ranks, results y2 y3 y2 y3$' "$(run one two)"

at_desk 'cd ..; mv job earlier; mkdir -p job/{data,results}; echo 5 >job/data/seed; cat >table <<"TABLE"
- {run: cp data/seed results/used, folder: shared, requires: {node: @MAKER}, outputs: [results/used]}
- {run: cp data/seed results/copied, folder: shared, requires: {node: @READER}, outputs: [results/copied]}
TABLE'
expect "a new folder at the same path is found" '^ran , results 5 5$' "$(run one two)"

join three 3,nocto
at_desk "echo '[{run: cp data/seed results/seed, outputs: [results/seed], requires: {node: three}}]' >../table"
expect "a node that cannot ask again says so" 'mounted with nocto, and may show old files, so it will not be reused' "$(run three three)"
