# "node add" without root: a service of the account's own systemd.
# shellcheck shell=bash disable=SC2016
afterwards as root 'loginctl disable-linger bob'
add_node bob@guest
unit() { as bob "systemctl --user show dandori-guest --value --property $1"; }
expect "a user unit runs the agent" '^active$' "$(unit ActiveState)"

expect_cgroups
# An account can give way to its own desktop, but not to another's logins.
expect_owner_first bob 'systemd-run --user --scope --quiet'
echo "note: the task took $(contend carol)% of a CPU that another account wanted"
expect "doctor names what only root could mend" 'only freezing protects the owner.*node add --sudo' \
    "$(dandori doctor guest | shown)"

[[ $DEBIAN == 12 ]] || expect "there are no login records" '^$' "$(as root 'find /run -maxdepth 1 -name utmp')"
log_in() { exec {keys}> >(ssh -F "$GUEST/ssh_config" -tt carol@guest 'head -n 2' >/dev/null); }
type_line() { echo hello >&"$keys"; }
expect_yielding "a login at a terminal is seen" log_in
expect_yielding "typing over SSH is seen" type_line
type_line

# Another account's desktop, as logind knows it. The hints are those that a screen saver would give.
afterwards as root 'systemctl stop desktop'
# With PAM, systemd 252 never sees a service of the type "exec" start.
open_desktop() {
    as root 'systemd-run --quiet --collect --unit desktop --uid alice --property PAMName=login \
        --setenv XDG_SESSION_TYPE=wayland --setenv XDG_SEAT=seat0 --setenv XDG_VTNR=1 sleep infinity'
}
desktop() {
    as root 'logind="busctl call org.freedesktop.login1"
        session=$($logind /org/freedesktop/login1 org.freedesktop.login1.Manager GetSessionByPID u \
            $(systemctl show desktop --value --property MainPID) | cut -d \" -f 2)
        $logind $session org.freedesktop.login1.Session '"$1 b $2"
}
expect_yielding "a desktop in use is seen" open_desktop
expect "the node says whose it is" 'the desktop of alice is in use' "$(dandori nodes guest)"
expect "doctor says how little it sees of it" 'input at the desktop of alice is not seen' "$(dandori doctor guest)"
desktop SetIdleHint true
expect_yielding "a desktop that is no longer idle is seen" desktop SetIdleHint false
desktop SetLockedHint true
eventually "a locked desktop frees the node" spinner_is_frozen 0
as root 'systemctl stop desktop'
end_spinner
expect_memory_limit

# The machine cannot be reached, so its files stay.
remove_node -o ProxyCommand=false 2>/dev/null || true
has_ended() { [[ $(unit ActiveState) == inactive ]]; }
eventually "the removed node's service ends" has_ended
remove_node
expect "nothing is left" '^$' "$(as bob 'find .config/systemd .local/share -name "dandori*"; pgrep -u bob java || true')"
