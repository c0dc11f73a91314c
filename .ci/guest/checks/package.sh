# The package's two services, set up as the manual says, for a user whose home root cannot read.
# shellcheck shell=bash disable=SC2016
put_home_on_nfs
afterwards as root 'systemctl disable --now dandori-agent dandori-manager; systemctl reset-failed
    rm -rf /etc/dandori-invite /var/lib/dandori-agent /var/lib/dandori/.dandori'
admin() { as root "cd /; runuser -u dandori -- dandori $1"; }
logged() { as root "timeout 600 grep -q -m 1 '$2' <(timeout 600 journalctl --follow --lines all -u $1 --since @$began 2>&1)"; }
agent() { as root "systemctl show dandori-agent --value --property $1"; }

began=$(as root 'date +%s; systemctl --quiet enable --now dandori-manager')
logged dandori-manager 'The domain is running'
version=$(as root 'dpkg-query --show --showformat "\${Version}" dandori')
expect "the manager knows its version" "version ${version%%[~+-]*}" "$(admin 'domain status')"
admin 'node set --everywhere --max-load 0'
admin 'node invite' | as root 'install -m 600 /dev/stdin /etc/dandori-invite; systemctl --quiet enable --now dandori-agent'
admin 'user add carol' | as carol 'dandori login "$(cat)"'
logged dandori-agent 'joined as'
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
