#!/bin/sh
# Leaves under /opt the real clients of Slurm that Debian lacks: three from conda-forge, and Nextflow from Maven Central.
set -eu
umask 022
python=/opt/dandori-slurm-clients
if [ ! -x "$python/bin/python" ]; then
    command -v micromamba >/dev/null || {
        echo "found no micromamba to install submitit, dask-jobqueue and Parsl with" >&2
        exit 1
    }
    micromamba create --quiet --yes --prefix "$python" --override-channels --channel conda-forge \
        python=3.12 submitit=1.5 dask-jobqueue=0.9 parsl=2026.4
fi

nextflow=/opt/dandori-nextflow
[ ! -x "$nextflow/nextflow" ] || exit 0
mkdir -p "$nextflow"
# Later releases lack some of their dependencies there.
cat >"$nextflow/pom.xml" <<'END'
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.dandori</groupId>
  <artifactId>nextflow-for-tests</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>io.nextflow</groupId>
      <artifactId>nextflow</artifactId>
      <version>24.10.0</version>
    </dependency>
  </dependencies>
</project>
END
(cd "$nextflow" && mvn -B -q -ntp dependency:copy-dependencies -DoutputDirectory=lib)
cat >"$nextflow/nextflow" <<'END'
#!/bin/bash
export NXF_OFFLINE=true NXF_DISABLE_CHECK_LATEST=true NXF_HOME=$PWD/.nextflow-home
exec java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
  --add-opens=java.base/{java.{io,lang,net,nio,nio.file.spi,util,util.concurrent.{atomic,locks},util.regex},sun.nio.{ch,fs}}=ALL-UNNAMED \
  -cp "${0%/*}/lib/*" nextflow.cli.Launcher "$@"
END
chmod +x "$nextflow/nextflow"
