#!/bin/bash
# Runs the cluster's processes by name, so that tests can stop and restart them.
#   daemon.sh start NAME [COMMAND...]   without a command, repeats the last one
#   daemon.sh stop NAME [SIGNAL]        returns once the process has ended
#   daemon.sh running NAME
set -euo pipefail
action=${1:?} name=${2:?}
shift 2
cd "${CLUSTER_DIR:?daemon.sh works only inside the test cluster}"
record=daemons/$name

running() { [[ -f $record.pid ]] && grep -qs '^State:\s*[^Z[:space:]]' "/proc/$(<"$record.pid")/status"; }

case $action in
running) running ;;
start)
  running && exit
  (($#)) && printf '%s\0' "$@" >"$record.command"
  mapfile -d '' command <"$record.command"
  # tap instruments every Node process through NODE_OPTIONS.
  env -u NODE_OPTIONS setsid "${command[@]}" >>"logs/$name.log" 2>&1 </dev/null &
  echo $! >"$record.pid"
  ;;
stop)
  running || exit 0
  kill -s "${1:-TERM}" "$(<"$record.pid")"
  for _ in {1..600}; do
    running || { rm "$record.pid" && exit; }
    sleep 0.1
  done
  echo "$name still runs a minute after SIG${1:-TERM}" >&2
  exit 1
  ;;
*) echo "unknown action '$action'; choose start, stop or running" >&2 && exit 2 ;;
esac
