# A home that is automounted over NFS, from a server that squashes root.
# shellcheck shell=bash disable=SC2016
put_home_on_nfs
state=/var/tmp/dandori-$(as carol 'id -u')
as carol 'patiently dandori run -- echo kept'
expect "the store is on a local disk" "^$state/manager/store.db$" "$(as carol "find ~/.dandori $state -name store.db")"

# As after 30 days without a command.
clean() {
    as carol "touch $state/litter"
    as root "echo 'e $state - - - 0' >/run/at-once.conf; systemd-tmpfiles --clean /run/at-once.conf; test ! -e $state/litter"
}
as carol "dandori stop; chmod -R -t $state"
expect "unprotected state, as the first release left it, is taken over" '^kept$' "$(as carol 'patiently dandori logs 1')"
clean
expect "one domain runs on after cleaning" '^kept.1$' "$(as carol 'dandori logs 1; pgrep -cu carol java')"
as carol 'dandori stop'
clean
as carol "mv $state/manager ~/manager"
expect "a lost store is named" 'store.db, is gone.*status 3' "$(as carol 'dandori jobs 2>&1 || echo status $?')"
# The first release took this home for a local disk, and kept the store in it.
as carol "rm -r $state; mkdir -p .dandori/hosts/guest; mv manager .dandori/hosts/guest"
expect "the job outlasts cleaning, and a store in the home stays in use" '^kept$' "$(as carol 'patiently dandori logs 1; dandori stop')"
