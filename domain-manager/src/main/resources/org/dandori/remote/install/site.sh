# What Site asks of a machine, in POSIX shell. One call is appended to this text, and $system (yes or no) precedes it.
# Answers are lines of the form "@key value", because a login may print anything before them.
#
#   $base/lib/HASH-NAME     jars and Java runtimes, named by content: hosts that share a home share them
#   $base/slots/SLOT/       one service on one host: dandori, start, run, about, pid, log

own_umask=$(umask)
PATH=$PATH:/usr/local/bin:/usr/bin:/bin
if [ "$system" = yes ]; then
  base=/opt/dandori
  umask 022
else
  base=${XDG_DATA_HOME:-$HOME/.local/share}/dandori
  umask 077
fi

say() { printf '@%s %s\n' "$1" "$2"; }
has() { command -v "$1" >/dev/null 2>&1; }
network_of() { readlink "/proc/$1/ns/net" 2>/dev/null; }

# Sets $pid. A shared home holds other hosts' pid files too.
runs_here() {
  pid=$(cat "$1/pid" 2>/dev/null) && [ -n "$pid" ] || return 1
  if [ -d /proc/self ]; then
    tr '\0' '\n' 2>/dev/null <"/proc/$pid/cmdline" | grep -qxF "$1/run" && [ "$(network_of "$pid")" = "$(network_of self)" ]
  else
    ps -ww -o args= -p "$pid" | grep -qF "$1/run"
  fi
}

is_java_17() {
  [ -x "$1" ] && "$1" -version 2>&1 | grep -Eq 'version "(1[7-9]|[2-9][0-9])'
}

survey() {
  say base "$base"
  say host "$(uname -n)"
  say platform "$(uname -s) $(uname -m)"
  say umask "$own_umask"
  say home "$HOME"
  say stateHome "${DANDORI_HOME-}"
  say machine "$(uname -n) $(cat /proc/sys/kernel/random/boot_id 2>/dev/null) $(network_of self)"
  for java in "${JAVA_HOME:+$JAVA_HOME/bin/java}" "$(command -v java)" /usr/lib/jvm/*/bin/java; do
    if is_java_17 "$java"; then
      say java "$java"
      break
    fi
  done
  for slot in "$base"/slots/*; do
    if [ -f "$slot/about" ]; then
      if runs_here "$slot"; then state=running; else state=stopped; fi
      say slot "${slot##*/} $state $(cat "$slot/about")"
    fi
  done
}

# The mark tells which hosts share this folder.
prepare() {
  mkdir -p "$base/lib" "$base/slots" || exit
  [ -s "$base/mark" ] || (set -C && echo "$1" >"$base/mark") 2>/dev/null
  say mark "$(cat "$base/mark")"
}

# Touching what is there keeps another host's sweep away from it.
missing() {
  for name; do
    if [ -e "$base/lib/$name" ]; then touch "$base/lib/$name"; else say missing "$name"; fi
  done
}

# Unpacks standard input. Nothing gets its final name unless the archive's last entry arrived.
receive() {
  draft=$(mktemp -d "$base/lib/.draft.XXXXXX") || exit
  trap 'rm -rf "$draft"' EXIT
  trap 'exit 1' HUP PIPE TERM
  (cd "$draft" && tar -xmof -) || exit
  [ -e "$draft/complete" ] || { echo "the upload was cut short" >&2; exit 1; }
  for name; do
    [ -e "$base/lib/$name" ] || mv "$draft/$name" "$base/lib/" || exit
  done
}

sweep() {
  for file in "$base"/lib/* "$base"/lib/.draft.*; do
    if [ -n "$(find "$file" -prune -mmin +60 2>/dev/null)" ] && ! grep -qsF "${file##*/}" "$base"/slots/*/dandori*; then
      rm -rf "$file"
    fi
  done
}

# claim ABOUT SLOT...: the first slot that is new.
claim() {
  about=$1
  shift
  for name; do
    if mkdir "$base/slots/$name" 2>/dev/null || [ "$(cat "$base/slots/$name/about" 2>/dev/null)" = "$about" ]; then
      echo "$about" >"$base/slots/$name/about" && say slot "$name"
      return
    fi
  done
  echo "cannot make a folder in $base/slots" >&2
  exit 1
}

# put SLOT FILE MODE TEXT. A running shell keeps reading the file it opened.
put() {
  file=$base/slots/$1/$2
  [ -e "$file" ] && [ "$(cat "$file")" = "$4" ] && return
  [ "$2" != dandori ] || [ ! -e "$file" ] || cp "$file" "$file.previous"
  (umask 077 && printf '%s\n' "$4" >"$file.new") && chmod "$3" "$file.new" && mv -f "$file.new" "$file" || exit
}

# Whether the process was started from the scripts as they are now.
state() {
  slot=$base/slots/$1
  if ! runs_here "$slot"; then
    say state stopped
  elif [ "$(cat "$slot/dandori" "$slot/start" | cksum)" = "$(cat "$slot/started" 2>/dev/null)" ]; then
    say state current
  else
    say state outdated
  fi
  say log "$(grep -v '^[[:space:]]' "$slot/log" 2>/dev/null | tail -n 1)"
}

service_manager() {
  if [ "$system" = yes ]; then
    unit=/etc/systemd/system/dandori-$1.service target=multi-user.target scope=--system
    [ -d /run/systemd/system ]
  else
    unit=${XDG_CONFIG_HOME:-$HOME/.config}/systemd/user/dandori-$1.service target=default.target scope=--user
    has systemctl && systemctl --user show-environment >/dev/null 2>&1
  fi
}

# Without lingering, an account's services end with its last login.
lingers() {
  [ "$system" = yes ] || [ "$(loginctl show-user "$(id -un)" -p Linger 2>/dev/null)" = Linger=yes ] ||
    loginctl --no-ask-password enable-linger >/dev/null 2>&1
}

other_cron_lines() { crontab -l 2>/dev/null | grep -v " # dandori $1\$"; }

# start SLOT UNIT CRON-LINE
start() {
  slot=$base/slots/$1
  [ ! -f "$slot/log" ] || mv -f "$slot/log" "$slot/log.previous"
  rm -f "$slot/pid"
  if service_manager "$1" && lingers && mkdir -p "${unit%/*}" &&
    printf '%s\n[Install]\nWantedBy=%s\n' "$2" "$target" >"$unit" && systemctl $scope daemon-reload &&
    systemctl $scope enable "${unit##*/}" && systemctl $scope restart "${unit##*/}"; then
    say boot systemd
  else
    if has crontab && lines=$(other_cron_lines "$1"; printf '%s # dandori %s\n' "$3" "$1") &&
      printf '%s\n' "$lines" | crontab - 2>/dev/null; then
      say boot cron
    fi
    if has setsid; then detach=setsid; else detach=nohup; fi
    $detach /bin/sh "$slot/run" </dev/null >/dev/null 2>&1 &
  fi
  waited=0
  until [ -s "$slot/pid" ] || [ -s "$slot/log" ]; do
    [ $((waited += 1)) -le 200 ] || { echo "$slot/run did not start" >&2; exit 1; }
    sleep 0.05
  done
}

stop() {
  slot=$base/slots/$1
  if service_manager "$1" && [ -e "$unit" ]; then systemctl $scope stop "${unit##*/}"; fi
  runs_here "$slot" && kill "$pid"
  waited=0
  while runs_here "$slot"; do
    # Its process group: the supervisor and the service, whose tasks have groups of their own.
    [ $((waited += 1)) -ne 300 ] || kill -s KILL -- "-$pid" "$pid" 2>/dev/null
    [ $waited -le 400 ] || { echo "process $pid will not end" >&2; exit 1; }
    sleep 0.1
  done
}

remove() {
  stop "$1"
  if service_manager "$1" && [ -e "$unit" ]; then
    systemctl $scope disable "${unit##*/}"
    rm -f "$unit"
    systemctl $scope daemon-reload
  fi
  if has crontab && crontab -l 2>/dev/null | grep -q " # dandori $1\$"; then
    lines=$(other_cron_lines "$1")
    if [ -n "$lines" ]; then printf '%s\n' "$lines" | crontab -; else crontab -r; fi
  fi
  # Until now its files may have been open, which NFS keeps under other names.
  rm -rf "${base:?}/slots/${1:?}" || { sleep 1 && rm -rf "${base:?}/slots/$1"; } || exit
  if [ "${2-}" = all ] && rmdir "$base/slots" 2>/dev/null; then
    rm -rf "${base:?}/lib" "$base/mark"
    rmdir "$base" 2>/dev/null
  fi
  sweep
}

# authorize TAG [LINE]: replaces the line of authorized_keys that ends in the tag.
authorize() {
  keys=$HOME/.ssh/authorized_keys
  [ -n "${2-}" ] || grep -qs " $1\$" "$keys" || return 0
  mkdir -p "$HOME/.ssh" && touch "$keys" || exit
  # Hosts that share the home take turns. A lock older than ten seconds was left by a broken connection.
  waited=0
  until mkdir "$keys.lock" 2>/dev/null || [ $((waited += 1)) -gt 100 ]; do sleep 0.1; done
  trap 'rm -f "$keys.new"; rmdir "$keys.lock"' EXIT
  if grep -q " $1\$" "$keys"; then
    cp -p "$keys" "$keys.new" || exit
    grep -v " $1\$" "$keys" >"$keys.new"
    [ $? -le 1 ] || exit
    if [ -L "$keys" ]; then cat "$keys.new" >"$keys"; else mv -f "$keys.new" "$keys"; fi || exit
  fi
  if [ -n "${2-}" ]; then
    [ -z "$(tail -c 1 "$keys")" ] || echo >>"$keys"
    printf '%s %s\n' "$2" "$1" >>"$keys"
  fi
}
