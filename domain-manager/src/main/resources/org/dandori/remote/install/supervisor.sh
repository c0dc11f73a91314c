#!/bin/sh
# Keeps "start" running: again after a crash, or when it leaves to be upgraded. Any other end is meant.
cd "${0%/*}" || exit
echo $$ >pid
child=
trap '[ -z "$child" ] || { kill "$child"; wait "$child"; }; rm -f pid; exit 0' TERM INT
pause=1
while :; do
  [ -z "$(find log -size +8192 2>/dev/null)" ] || mv -f log log.previous
  rm -f upgrade
  cat dandori start | cksum >started
  began=$(date +%s)
  /bin/sh ./start >>log 2>&1 &
  child=$!
  wait "$child"
  status=$?
  child=
  [ ! -e upgrade ] || continue
  case $status in 0 | 2 | 3 | 130 | 143) break ;; esac
  [ $(($(date +%s) - began)) -lt 60 ] || pause=1
  sleep $pause &
  wait $!
  [ $pause -ge 60 ] || pause=$((pause * 2))
done
rm -f pid
