#!/usr/bin/env bash
# Make-believe workstations for tests and benchmarks. Needs root, and changes none of this machine's files or accounts.
#
#   hosts.sh network DIR             a bridge on a free subnet, a key, and DIR/ssh_config
#   hosts.sh host DIR NAME NUMBER [--no-java] [--cron] [--home NAME] [--share FOLDER] [--sshd 'OPTION VALUE']...
#   hosts.sh far DIR MEGABITS NUMBER...   puts those hosts on a switch of their own, behind one line of that speed
#
# Each prints one line when it is ready, and undoes everything but its files in DIR when standard input ends.
# A host has its own network, processes, name, /etc, /tmp, /var/tmp, /opt, /root and homes, and no route off the
# subnet. Started again under the same name, it has rebooted. Its accounts are alice (who may sudo) and bob.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
DIR=$(realpath "$2")

network() {
    local tries=0 n
    # 198.18.0.0/15 is set aside for test networks. Creating the bridge claims the subnet.
    until n=$((RANDOM % 256)); ip link add "dandori$n" address 02:00:00:00:00:01 type bridge 2>"$DIR/network.log"; do
        ((++tries < 100)) || { cat "$DIR/network.log" >&2; exit 1; }
    done
    # shellcheck disable=SC2064
    trap "ip link delete dandori$n" EXIT
    ip address add "198.18.$n.1/24" dev "dandori$n"
    ip link set "dandori$n" up
    echo "$n" >"$DIR/subnet"
    printf '127.0.0.1 localhost\n::1 localhost\n198.18.%s.1 %s\n' "$n" "$(hostname)" >"$DIR/hosts"
    ssh-keygen -q -t ed25519 -N '' -f "$DIR/key"
    mkdir "$DIR/ssh_config.d"
    cat >"$DIR/ssh_config" <<EOF
Include "$DIR/ssh_config.d/*"
User alice
IdentityFile "$DIR/key"
IdentityAgent none
UserKnownHostsFile "$DIR/known_hosts"
GlobalKnownHostsFile /dev/null
EOF
    echo "198.18.$n"
    cat >/dev/null
}

# Prints the subnet. The line's counters are those of the device dandoriSUBNET-a.
far() {
    local switch=dandori$(<"$DIR/subnet") rate=$1 end number
    # shellcheck disable=SC2064
    trap "ip link delete $switch-a; ip link delete $switch-far" EXIT
    ip link add "$switch-far" up type bridge
    ip link add "$switch-a" type veth peer name "$switch-b"
    ip link set "$switch-a" master "$switch" up
    ip link set "$switch-b" master "$switch-far" up
    for end in a b; do
        tc qdisc add dev "$switch-$end" root tbf rate "${rate}mbit" burst 128kb latency 50ms
    done
    for number in "${@:2}"; do
        ip link set "$switch-$number" master "$switch-far"
    done
    cat "$DIR/subnet"
    cat >/dev/null
}

install_host() {
    mkdir -p "$DISK"/{etc,tmp,var/tmp,var/lib,var/log,var/spool/cron/crontabs,opt,root/.ssh}
    chmod 1777 "$DISK/tmp" "$DISK/var/tmp"
    chmod 1730 "$DISK/var/spool/cron/crontabs"
    chgrp crontab "$DISK/var/spool/cron/crontabs" 2>/dev/null || true
    tar -C /etc --anchored --exclude='./*shadow*' --exclude='./ssh/*' --exclude=./ssl/private --exclude='./cron*' \
        --exclude=./munge --exclude=./hosts --exclude=./machine-id --exclude='./sudoers*' -cf - . | tar -C "$DISK/etc" -xf -
    tr -d - </proc/sys/kernel/random/uuid >"$DISK/etc/machine-id"
    echo "$NAME" >"$DISK/etc/hostname"
    touch "$DISK/etc/hosts"
    awk -F: '$3 < 1000 || $3 == 65534' /etc/passwd | grep -Ev '^(alice|bob):' >"$DISK/etc/passwd"
    local id=4201 account
    for account in alice bob; do
        echo "$account:x:$id:$id::/home/$account:/bin/bash" >>"$DISK/etc/passwd"
        echo "$account:x:$id:" >>"$DISK/etc/group"
        if [[ ! -d $HOMES/$account ]]; then
            mkdir -p "$HOMES/$account/.ssh"
            cp "$DIR/key.pub" "$HOMES/$account/.ssh/authorized_keys"
            chown -R "$id:$id" "$HOMES/$account"
        fi
        id=$((id + 1))
    done
    sed 's/:.*/:*:19000:0:99999:7:::/' "$DISK/etc/passwd" >"$DISK/etc/shadow"
    printf 'root ALL=(ALL) ALL\nalice ALL=(ALL) NOPASSWD: ALL\n' >"$DISK/etc/sudoers"
    chmod 440 "$DISK/etc/sudoers"
    cp "$DIR/key.pub" "$DISK/root/.ssh/authorized_keys"
    ssh-keygen -q -t ed25519 -N '' -f "$DISK/etc/ssh/host_key"
    echo "$ADDRESS $NAME" >>"$DIR/hosts"
    echo "$ADDRESS $(cut -d' ' -f1,2 "$DISK/etc/ssh/host_key.pub")" >>"$DIR/known_hosts"
    printf 'Host %s\n  HostName %s\n' "$NAME" "$ADDRESS" >"$DIR/ssh_config.d/$NAME"
}

# The first process of the host. Descriptor 9 is the network outside.
boot() {
    hostname "$NAME"
    ip link set lo up
    ip link add eth0 address "$(printf 02:00:00:00:%02x:%02x "$SUBNET" "$NUMBER")" type veth peer name "$PORT"
    ip link set "$PORT" netns /proc/self/fd/9
    nsenter --net=/proc/self/fd/9 ip link set "$PORT" master "dandori$SUBNET" up
    exec 9<&-
    ip address add "$ADDRESS/24" dev eth0
    ip link set eth0 up

    mount -t tmpfs -o mode=755 run /run
    mkdir -p /run/sshd /run/outside
    mount --rbind / /run/outside
    local folder
    for folder in etc tmp var/tmp var/log var/spool opt root; do
        mount --bind "/run/outside$DISK/$folder" "/$folder"
    done
    mount --bind "/run/outside$DISK/var/lib" /var/lib
    mount --bind "/run/outside$HOMES" /home
    mount --bind "/run/outside$DIR/hosts" /etc/hosts
    for folder in "${SHARES[@]}"; do
        (umask 022 && mkdir -p "$folder")
        mount --bind "/run/outside$folder" "$folder"
    done
    umount --lazy /run/outside
    [[ $JAVA == yes ]] || mount -t tmpfs nojava /usr/lib/jvm

    cd /
    printf '%s\n' "${SSHD[@]}" 'HostKey /etc/ssh/host_key' 'PasswordAuthentication no' \
        'KbdInteractiveAuthentication no' 'MaxStartups 100' >/etc/ssh/sshd_config
    env -i /usr/sbin/sshd -E /var/log/sshd.log </dev/null >/dev/null
    [[ $CRON == no ]] || env -i /usr/sbin/cron </dev/null >/dev/null
    until [[ -s /run/sshd.pid ]]; do sleep 0.02; done
    echo "$ADDRESS"
    while read -r _; do :; done
}

if [[ $1 == network ]]; then
    network
    exit
elif [[ $1 == far ]]; then
    far "${@:3}"
    exit
fi

STEP=$1 NAME=$3 NUMBER=$4 ARGUMENTS=("${@:2}")
SUBNET=$(<"$DIR/subnet")
ADDRESS=198.18.$SUBNET.$NUMBER PORT=dandori$SUBNET-$NUMBER
DISK=$DIR/disks/$NAME HOMES=$DIR/homes/$NAME JAVA=yes CRON=no SHARES=() SSHD=()
shift 4
while (($#)); do
    case $1 in
        --no-java) JAVA=no ;;
        --cron) CRON=yes ;;
        --home) HOMES=$DIR/homes/$2; shift ;;
        --share) SHARES+=("$(realpath "$2")"); shift ;;
        --sshd) SSHD+=("$2"); shift ;;
        *) echo "hosts.sh: unknown option $1" >&2; exit 2 ;;
    esac
    shift
done
umask 022
if [[ $STEP == boot ]]; then
    boot
    exit
fi
[[ -d $DISK ]] || install_host
ip link delete "$PORT" 2>/dev/null || true # the kernel clears a dead host's link in its own time
exec unshare --net --mount --uts --ipc --pid --fork --kill-child --mount-proc \
    bash "$0" boot "${ARGUMENTS[@]}" 9</proc/self/ns/net
