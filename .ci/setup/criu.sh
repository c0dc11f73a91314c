#!/bin/sh
# Debian 12's CRIU 3.17 cannot dump on recent kernels. This unpacks Debian 13's, with its own libraries, under
# /opt/criu and puts a wrapper on the PATH. The system's packages stay as they are.
set -eu
root=/opt/criu
[ -x /usr/local/sbin/criu ] && /usr/local/sbin/criu --version >/dev/null 2>&1 && exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$work/parts" "$root"
: >"$work/status"
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | head -n 1)
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$work/sources.list"
trixie() {
    apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts="$work/parts" \
        -o Dir::State::Lists="$work/lists" -o Dir::State::Status="$work/status" -o Dir::Cache="$work/cache" \
        -o Acquire::Languages=none "$@"
}
trixie update
trixie install --download-only --no-install-recommends --yes criu
for package in "$work"/cache/archives/*.deb; do
    case ${package##*/} in
        libpython*) ;;
        criu* | lib* | zlib*) dpkg-deb --extract "$package" "$root" ;;
    esac
done

libraries=$(dirname "$root"/usr/lib/*/libc.so.6)
loader=$(ls "$libraries"/ld-linux*.so.*)
cat >/usr/local/sbin/criu <<WRAPPER
#!/bin/sh
exec $loader --library-path $libraries $root/usr/sbin/criu "\$@"
WRAPPER
chmod 755 /usr/local/sbin/criu
/usr/local/sbin/criu --version
