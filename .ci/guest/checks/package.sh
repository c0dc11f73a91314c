# The package's two services, set up as the manual says, for a user whose home root cannot read.
# shellcheck shell=bash disable=SC2016,SC2034
put_home_on_nfs
start_services carol
agent() { as root "systemctl show dandori-agent --value --property $1"; }

version=$(dpkg-deb --field "$DEB" Version)
expect "the manager knows its version" "version ${version%%[~+-]*}" "$(admin 'domain status')"
expect "the node reports cgroups" 'freezing by cgroup v2, memory limits by cgroup v2, CPU limits by cgroup v2' \
    "$(admin 'nodes guest')"

prepare_spinner
as carol 'mkdir job; cd job; echo squashed >note; dandori submit -- "cat note >copy; exec spin"'
await_spinner
expect "the task runs under its user's account" '^carol$' "$(as root 'ps -o user= $(cat /run/spinner/pid)')"
expect "it works in that user's home" '^squashed$' "$(as carol 'cat job/copy')"
expect_owner_first bob
end_spinner

began=$(as root 'date +%s; systemctl kill --kill-whom=main --signal=KILL dandori-agent')
logged dandori-agent 'joined as'
expect "a crashed agent is started again, with its controllers" '^1.cpu memory$' \
    "$(agent NRestarts && as root 'cat /sys/fs/cgroup/dandori.slice/dandori-agent.service/cgroup.subtree_control')"

admin 'node remove guest'
has_ended() { [[ $(agent SubState) == failed ]]; }
eventually "a removed node's agent ends" has_ended
expect "and its service stays off" '^3.1$' "$(agent ExecMainStatus && agent NRestarts)"
