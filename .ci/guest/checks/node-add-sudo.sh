# "node add --sudo": a system service that runs each task under its user's account.
# shellcheck shell=bash disable=SC2016
add_node --sudo alice@guest
dandori user set root --account carol

expect_cgroups
expect "the task runs under its user's account" '^carol$' "$(as root 'ps -o user= $(cat /run/spinner/pid)')"
# Reloading makes systemd write every cgroup setting that it regards as its own.
as root 'systemctl daemon-reload'
expect "the limits outlast a reload" '^41943040.105000 100000$' "$(spinners_group memory.max cpu.max)"
expect_owner_first bob

expect "doctor finds the owner protected and seen" 'CPUs first, by CPU weight.*all keyboards and mice are watched' \
    "$(dandori doctor guest | shown)"
expect_yielding "a key press is seen" monitor 'sendkey shift'
expect_yielding "the mouse is seen" monitor 'mouse_move 5 5'
end_spinner
expect_memory_limit

remove_node
expect "nothing is left" '^$' "$(as root 'find /opt /etc/systemd -name "dandori*"; pgrep java || true')"
