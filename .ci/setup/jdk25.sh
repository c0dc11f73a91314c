#!/bin/sh
# Leaves a JDK 25 at /opt/dandori-jdk25: the machine's own if it has one, else conda-forge's.
set -eu
link=/opt/dandori-jdk25
[ ! -x "$link/bin/javac" ] || exit 0
mkdir -p /opt
for release in /usr/lib/jvm/*/release; do
    if grep -qs '^JAVA_VERSION="25' "$release"; then
        exec ln -sfn "${release%/*}" "$link"
    fi
done
command -v micromamba >/dev/null || {
    echo "found no JDK 25 in /usr/lib/jvm, and no micromamba to install one with" >&2
    exit 1
}
micromamba create --quiet --yes --prefix "$link-conda" --override-channels --channel conda-forge openjdk=25
ln -sfn "$link-conda/lib/jvm" "$link"
