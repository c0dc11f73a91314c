#!/bin/sh
# Writes an image as 'docker save' would, so that the sample needs neither a registry nor a tool for building.
# It has BusyBox, and one program of its own: greet.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/root/bin"
cp "$(command -v busybox)" "$work/root/bin/busybox"
ln -s busybox "$work/root/bin/sh"
cat >"$work/root/bin/greet" <<'END'
#!/bin/sh
echo "Hello, $1, from inside the image"
END
chmod 755 "$work/root/bin/greet"
tar -C "$work/root" --sort=name --mtime=@0 --owner=0 --group=0 -cf "$work/layer.tar" bin

case $(uname -m) in aarch64) arch=arm64 ;; *) arch=amd64 ;; esac
sum=$(sha256sum <"$work/layer.tar" | cut -c -64)
cat >"$work/config.json" <<END
{"architecture": "$arch", "os": "linux", "config": {"Env": ["PATH=/bin"]},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$sum"]}}
END
echo '[{"Config": "config.json", "Layers": ["layer.tar"]}]' >"$work/manifest.json"
tar -C "$work" --mtime=@0 --owner=0 --group=0 -cf "$1" manifest.json config.json layer.tar
