# Boots a guest and installs the package in it. Part of .ci/vm.
# shellcheck shell=bash disable=SC2154,SC2016

fail() {
    echo "vm: $1" >&2
    exit 2
}

# choose RELEASE: $IMAGE is what build.sh made, which never changes. $GUEST holds what belongs to one boot.
choose() {
    IMAGE=$cache/$1-$(cat "$scripts"/{build.sh,packages.txt} | sha256sum | cut -c 1-12)
    export GUEST=$cache/$1 DEBIAN=$1
}

is_running() {
    [[ -s ${GUEST-}/pid ]] && grep -qsF "$GUEST/pid" "/proc/$(<"$GUEST/pid")/cmdline"
}

power_off() {
    ! is_running || kill "$(<"$GUEST/pid")"
    while is_running 2>/dev/null; do sleep 0.1; done
}

as_root() {
    ssh -F "$GUEST/ssh_config" root@guest "$@" 9>&-
}

# The guest can open no connection, and its SSH port is forwarded from loopback. What it writes is dropped at the end.
# It has one processor, so that whatever runs there competes.
boot() {
    local port deadline=$((SECONDS + 900))
    rm -rf --one-file-system "$GUEST"
    mkdir "$GUEST"
    mkfifo "$GUEST"/monitor.{in,out}
    until port=$((20000 + RANDOM % 9000)); [[ -z $(ss -Hltn "sport = :$port") ]]; do :; done
    echo "guest $(cut -d ' ' -f 1,2 "$IMAGE/root/etc/ssh/ssh_host_ed25519_key.pub")" >"$GUEST/known_hosts"
    printf '%s\n' "HostName 127.0.0.1" "Port $port" "HostKeyAlias guest" "IdentityFile \"$IMAGE/key\"" \
        "IdentityAgent none" "UserKnownHostsFile \"$GUEST/known_hosts\"" "BatchMode yes" "LogLevel ERROR" \
        "KexAlgorithms curve25519-sha256" "ConnectTimeout 120" \
        "Match user root" "ControlMaster auto" "ControlPath \"$GUEST/root.sock\"" "ControlPersist yes" >"$GUEST/ssh_config"
    qemu-system-x86_64 -accel tcg,tb-size=1024 -machine q35 -cpu Westmere -smp 1 -m 3072 -nodefaults -display none \
        -kernel "$IMAGE/root/vmlinuz" -initrd "$IMAGE/root/initrd.img" \
        -append 'root=/dev/vda rw console=ttyS0 quiet tsc=reliable mitigations=off init_on_alloc=0 cryptomgr.notests' \
        -drive "file=$IMAGE/disk,format=raw,if=virtio,snapshot=on" -device virtio-rng-pci \
        -netdev "user,id=only,restrict=on,hostfwd=tcp:127.0.0.1:$port-:22" -device virtio-net-pci,netdev=only,romfile= \
        -serial "file:$GUEST/console.log" -monitor "pipe:$GUEST/monitor" -pidfile "$GUEST/pid" -daemonize 9>&-
    until as_root -n -o ConnectTimeout=20 'systemctl is-system-running --wait >/dev/null; true' 2>/dev/null; do
        { is_running && ((SECONDS < deadline)); } || fail "the guest did not boot; see $GUEST/console.log"
        sleep 2
    done
    economise
    tar -C "$scripts" -cf - bin | as_root 'tar -C /usr/local --no-same-owner -xf -'
}

# Emulated, it takes seconds to start an account's systemd or to run generators, and minutes to compile or verify Java.
economise() {
    local java='-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=20 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote'
    as_root bash -es -- "${java@Q}" <<'SCRIPT'
mkdir -p /etc/systemd/{logind.conf.d,system-generators}
printf '[Login]\nUserStopDelaySec=infinity\n' >/etc/systemd/logind.conf.d/guest.conf
systemctl restart systemd-logind
for generator in /lib/systemd/system-generators/systemd-*; do
    ln -sf /dev/null "/etc/systemd/system-generators/${generator##*/}"
done
systemctl stop '*.timer'
systemctl set-environment JAVA_TOOL_OPTIONS="$1"
echo "DANDORI_JAVA_OPTIONS=\"$1\"" >/etc/environment
SCRIPT
}

# The package is also unpacked in $GUEST/product, for commands on this side.
install_package() {
    local sum
    sum=$(sha256sum <"$1")
    [[ $sum != "$(cat "$GUEST/installed" 2>/dev/null)" ]] || return 0
    rm -rf --one-file-system "$GUEST"/{product,cache}
    dpkg-deb --extract "$1" "$GUEST/product"
    make_class_archive
    as_root 'cat >/root/dandori.deb && dpkg --no-triggers --install /root/dandori.deb >/dev/null' <"$1"
    tar -C "$GUEST/cache" -cf - dandori | as_root 'tar -C /var/cache -xf -
        mkdir -p /var/cache/dandori-agent && ln -sfn ../dandori /var/cache/dandori-agent/dandori
        for account in root alice bob carol dandori; do
            runuser -u $account -- sh -c "mkdir -p ~/.cache && ln -sfn /var/cache/dandori ~/.cache/dandori"
        done
        # The package gives agents no archive, to keep them small.
        systemctl set-environment DANDORI_JAVA_OPTIONS=-XX:SharedArchiveFile="$(echo /var/cache/dandori/*/*.jsa)"'
    echo "$sum" >"$GUEST/installed"
}

# A first command would spend minutes of emulation on this. So the guest's own Java makes it here, at full speed.
make_class_archive() {
    mkdir "$GUEST/cache"
    unshare --mount --uts --net --pid --fork sh -ec '
        hostname guest
        ip link set lo up
        mkdir -p "$0/usr/share/dandori"
        mount --bind "$1/product/usr/share/dandori" "$0/usr/share/dandori"
        mount --bind "$1/cache" "$0/mnt"
        mount -t proc proc "$0/proc"
        env -i PATH=/usr/bin XDG_CACHE_HOME=/mnt "$(command -v chroot)" "$0" /usr/share/dandori/dandori version
    ' "$IMAGE/root" "$GUEST"
}
