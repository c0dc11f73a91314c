# A home that is automounted over NFS, from a server that squashes root.
# shellcheck shell=bash disable=SC2016
afterwards as root 'loginctl disable-linger carol; systemctl stop user-$(id -u carol).slice autofs; umount -l /home/carol
    systemctl stop nfs-server; rm -rf /etc/auto.master.d/home.autofs /etc/exports.d /var/tmp/dandori-$(id -u carol) /srv/carol'
as root 'cp -a /home/carol /srv/carol; mkdir -p /etc/exports.d
    echo "/srv/carol 127.0.0.1(rw,root_squash,no_subtree_check)" >/etc/exports.d/home.exports
    echo "/- /etc/auto.home" >/etc/auto.master.d/home.autofs
    echo "/home/carol -fstype=nfs4 127.0.0.1:/srv/carol" >/etc/auto.home
    nfsconf --set nfsd grace-time 10; systemctl start nfs-server autofs'
expect "the home is automounted" '^autofs.nfs4$' "$(as carol 'findmnt --noheadings --output FSTYPE /home/carol')"
expect "root is squashed" 'Permission denied' "$(as root 'ls /home/carol 2>&1 || true')"

state=/var/tmp/dandori-$(as carol 'id -u')
as carol 'dandori run -- echo kept'
expect "the store is on a local disk" "^$state/manager/store.db$" "$(as carol "find ~/.dandori $state -name store.db")"

# As after 30 days without a command.
clean() {
    as carol "touch $state/litter"
    as root "echo 'e $state - - - 0' >/run/at-once.conf; systemd-tmpfiles --clean /run/at-once.conf; test ! -e $state/litter"
}
as carol "dandori stop; chmod -R -t $state"
expect "unprotected state, as the first release left it, is taken over" '^kept$' "$(as carol 'dandori logs 1')"
clean
expect "one domain runs on after cleaning" '^kept.1$' "$(as carol 'dandori logs 1; pgrep -cu carol java')"
as carol 'dandori stop'
clean
as carol "mv $state/manager ~/manager"
expect "a lost store is named" 'store.db, is gone.*status 3' "$(as carol 'dandori jobs 2>&1 || echo status $?')"
# The first release took this home for a local disk, and kept the store in it.
as carol "rm -r $state; mkdir -p .dandori/hosts/guest; mv manager .dandori/hosts/guest"
expect "the job outlasts cleaning, and a store in the home stays in use" '^kept$' "$(as carol 'dandori logs 1; dandori stop')"

# The agent is root, and cannot read the folder that the task works in.
add_node --sudo alice@guest
dandori user set root --account carol
as carol 'echo squashed >note'
expect "root's agent runs a task in that home" '^squashed$' \
    "$(dandori run --dir /home/carol -- 'cat note >copy; cat copy' 2>/dev/null)"
