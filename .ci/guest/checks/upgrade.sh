# A new package under a running task: "node upgrade" must keep the service's process, and the task in its cgroup.
# shellcheck shell=bash disable=SC2016,SC2034
afterwards as root 'dpkg --no-triggers --install /root/dandori.deb; rm -rf /root/next /root/next.deb'
start_services alice 20m
agent() { as root 'systemctl show dandori-agent --value --property MainPID --property NRestarts'; }

prepare_spinner
job=$(as alice "dandori submit --memory 40M -- 'echo before; spin; echo after; exit 7'")
await_spinner
service=$(agent)

# The same package with one jar more is another build.
touch next && jar -c -f zz-next.jar next
as root 'dpkg-deb --raw-extract /root/dandori.deb /root/next; cat >/root/next/usr/share/dandori/lib/zz-next.jar
    chmod 644 /root/next/usr/share/dandori/lib/zz-next.jar; dpkg-deb -Znone --build /root/next /root/next.deb' <zz-next.jar
began=$(as root 'date +%s; dpkg --no-triggers --install /root/next.deb >/dev/null')
logged dandori-manager 'The domain is running'
logged dandori-agent 'joined as'
expect "the package leaves the agent as it was" 'outdated' "$(admin nodes)"

expect "the node is upgraded" 'guest: upgraded' "$(admin 'node upgrade --timeout 10m' 2>&1 || true)"
expect "the service has the same process, and was not restarted" "^$service$" "$(agent)"
expect "it runs the package's jars" '/usr/share/dandori/lib/zz-next.jar' \
    "$(as root 'tr "\0" " " </proc/$(systemctl show dandori-agent --value --property MainPID)/cmdline')"
eventually "the task is thawed" spinner_is_frozen 0
expect "it has its limits" '^41943040.105000 100000$' "$(spinners_group memory.max && spinners_group cpu.max)"
expect_owner_first bob
end_spinner
expect "its status and output are whole" '^7.1.before.after$' \
    "$(as alice "dandori wait $job --json 2>/dev/null | jq '.tasks[0] | .exit, .attemptCount'; dandori logs $job")"
expect "a new task gets a cgroup" '^41943040$' \
    "$(as alice 'dandori run --memory 40M -- "cat /sys/fs/cgroup\$(cut -d : -f 3 /proc/self/cgroup)/memory.max"')"
