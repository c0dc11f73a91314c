# A private domain outlasts the login that started it, whether that ends its processes or is a desktop's.
# shellcheck shell=bash disable=SC2016
afterwards as root 'rm /etc/systemd/logind.conf.d/kill.conf; systemctl restart systemd-logind
    loginctl disable-linger alice; systemctl stop user-$(id -u alice).slice; rm -rf /home/alice/.dandori'
as root 'printf "[Login]\nKillUserProcesses=yes\nUserStopDelaySec=0\n" >/etc/systemd/logind.conf.d/kill.conf
    systemctl restart systemd-logind'

# Each login also leaves a process that setsid alone has detached, to show that the logout did end something.
DETACH='setsid --fork sleep 9876 </dev/null >/dev/null 2>&1'
logged_out() { as root '! pgrep -u alice -fx "sleep 9876"'; }

# expect_survival JOB WHAT
expect_survival() {
    eventually "the logout ends the login's processes" logged_out
    await_spinner
    expect "$2" '/dandori-domain-[0-9]+\.scope/' "$(as root 'cat /proc/$(cat /run/spinner/pid)/cgroup')"
    expect "its cgroup has its limit" '^41943040$' "$(spinners_group memory.max)"
    end_spinner
    expect "the job is done at its first attempt" '^done 1$' \
        "$(as alice "dandori wait $1 --json; dandori stop >&2" | jq -r '"\(.state) \(.tasks[0].attemptCount)"')"
}

prepare_spinner
expect "the user is told of lingering" 'Turned on lingering' "$(as alice "$DETACH; patiently dandori submit --memory 40M -- spin 2>&1")"
expect_survival 1 "a task outlasts an SSH login under KillUserProcesses=yes"

# A desktop's terminal is a unit of the account's systemd, which stops with the graphical session.
prepare_spinner
as root 'loginctl disable-linger alice'
as alice 'systemd-run --user --quiet --unit terminal --scope bash; systemctl --user stop terminal.scope' \
    <<<"$DETACH; patiently dandori submit --memory 40M -- spin"
expect_survival 2 "a task outlasts a desktop's terminal and its logout"

expect "doctor finds cgroups for a machine without an agent" 'freezing by cgroup v2, memory limits by cgroup v2' \
    "$(as alice 'rm -r .dandori; dandori doctor' | shown)"
