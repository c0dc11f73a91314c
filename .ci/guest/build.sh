#!/usr/bin/env bash
# build.sh SUITE DIR     makes a Debian workstation without Dandori: DIR/root, its disk DIR/disk, and DIR/key to log in
#
# Its name is "guest". Its accounts are alice (who may sudo), bob and carol, and the key opens root's too.
set -euo pipefail
[[ ${3-} == inside ]] || exec unshare --mount bash "$0" "$1" "$2" inside
suite=$1 folder=$2 root=$2/root
rm -rf --one-file-system "$folder"
mkdir -p "$folder"
ssh-keygen -q -t ed25519 -N '' -f "$folder/key"

mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1)
modules='/*lib/modules/*/kernel'
options=(--dpkgopt=force-unsafe-io)
for unused in /usr/share/{doc,locale} "$modules"/{sound,drivers/{gpu,media,scsi,staging,net/{ethernet,wireless}}}; do
    options+=(--dpkgopt="path-exclude=$unused/*")
done
# The initial file system holds only what finds the disk, since an emulated processor has to unpack it.
mkdir -p "$folder/early"/{etc/initramfs-tools/conf.d,usr/share/initramfs-tools/modules.d}
printf '%s\n' MODULES=list RESUME=none >"$folder/early/etc/initramfs-tools/conf.d/guest"
printf '%s\n' virtio_pci virtio_blk ext4 >"$folder/early/usr/share/initramfs-tools/modules.d/guest"
mmdebstrap --quiet --variant=apt --include="$(sed 's/#.*//' "${0%/*}/packages.txt" | xargs)" "${options[@]}" \
    --setup-hook="cp -R '$folder/early/.' \"\$1\"" "$suite" "$root" "$mirror"

echo guest >"$root/etc/hostname"
echo '127.0.0.1 localhost guest' >"$root/etc/hosts"
: >"$root/etc/resolv.conf"
printf '[Match]\nType=ether\n[Network]\nAddress=10.0.2.15/24\n' >"$root/etc/systemd/network/guest.network"
install -m 644 "$folder/key.pub" "$root/etc/ssh/guest_keys"
echo 'AuthorizedKeysFile /etc/ssh/guest_keys .ssh/authorized_keys' >"$root/etc/ssh/sshd_config.d/guest.conf"
echo 'alice ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/alice"
chroot "$root" sh -e <<'SCRIPT'
for account in alice bob carol; do useradd --create-home --shell /bin/bash --password '*' $account; done
chmod 700 /home/*
systemctl --quiet enable systemd-networkd
# The check that needs NFS starts it.
systemctl --quiet disable nfs-server nfs-client.target rpcbind.service rpcbind.socket autofs
systemctl --quiet mask apt-daily.timer apt-daily-upgrade.timer systemd-networkd-wait-online serial-getty@ttyS0
rm -f /etc/update-motd.d/* /etc/motd
touch /etc/.updated /var/.updated
SCRIPT
mke2fs -q -t ext4 -d "$root" "$folder/disk.partial" 6G
mv "$folder/disk.partial" "$folder/disk"
