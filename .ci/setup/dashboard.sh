#!/bin/sh
# Leaves in /opt/dandori-web what checks the dashboard: Biome, axe-core and Firefox's driver, which Debian lacks.
set -eu
tools=/opt/dandori-web
command -v npm >/dev/null || apt-get -qq install -y --no-install-recommends nodejs npm >/dev/null
mkdir -p "$tools"
npm install --prefix "$tools" --silent --no-audit --no-fund --no-package-lock --ignore-scripts --save-exact \
    @biomejs/biome@2.6.12 axe-core@4.14.1
[ ! -x "$tools/firefox/bin/geckodriver" ] || exit 0
command -v micromamba >/dev/null || {
    echo "found no micromamba to install geckodriver with" >&2
    exit 1
}
micromamba create --quiet --yes --prefix "$tools/firefox" --override-channels --channel conda-forge geckodriver=0.37.1
