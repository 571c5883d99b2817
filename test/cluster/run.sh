#!/bin/bash
# Runs the cluster tests in a one-node Kubernetes that has no route out. Needs root, Debian, micromamba and Go.
#   run.sh [FILE...]              the given test files, or test/cluster/*.test.js
#   run.sh --shell [COMMAND...]   a command, or a shell, beside the cluster; it prints how to enter from elsewhere
# With METACONTROLLER_BIN and METACONTROLLER_CRDS set, the real Metacontroller runs instead of test/stand-in.
source "$(dirname "$0")/steps/environment.sh"
require_root

if [[ -n ${METACONTROLLER_BIN:-}${METACONTROLLER_CRDS:-} ]]; then
  [[ -x ${METACONTROLLER_BIN:-} && -f ${METACONTROLLER_CRDS:-} ]] ||
    fail "set METACONTROLLER_BIN to Metacontroller's program and METACONTROLLER_CRDS to its CRD file, or neither"
  METACONTROLLER_BIN=$(realpath "$METACONTROLLER_BIN") METACONTROLLER_CRDS=$(realpath "$METACONTROLLER_CRDS")
  say "======== Metacontroller: the REAL one, $METACONTROLLER_BIN ========"
else
  say "======== Metacontroller: the STAND-IN (set METACONTROLLER_BIN and METACONTROLLER_CRDS for the real one) ========"
fi

# The longest file mostly waits for rollouts, so a full run gives it a cluster of its own, beside the other files'.
apart=''
if [[ ${1:-} == --shell ]]; then
  shift
  (($#)) || set -- bash
else
  if (($# == 0)); then
    apart=$ROOT/test/cluster/operations.test.js
    for file in "$ROOT"/test/cluster/*.test.js; do [[ $file == "$apart" ]] || set -- "$@" "$file"; done
  fi
  for file; do [[ -f $file ]] || fail "there is no test file $file"; done
  mapfile -t files < <(realpath --relative-to="$ROOT" "$@")
  cd "$ROOT"
  set -- node_modules/.bin/tap --jobs=1 --timeout=900 --reporter=tap "${files[@]}"
fi

mkdir -p "$CACHE"
images=$(mktemp -d "$CACHE/run.XXXXXX")
trap 'rm -rf "$images"' EXIT
"$STEPS/prepare.sh" "$images"
"$STEPS/with-cluster.sh" --images "$images" "$@" <&0 &
clusters=($!)
trap 'kill "${clusters[@]}" 2>/dev/null || true; wait; exit 130' INT TERM
if [[ $apart ]]; then
  # Two tap runners would share one results directory, so this file runs by itself.
  "$STEPS/with-cluster.sh" --images "$images" env TAP_TIMEOUT=900 node "$apart" >"$images/apart.log" 2>&1 &
  clusters+=($!)
fi
status=0
wait_for_all "${clusters[@]}" || status=$?
if [[ $apart ]]; then
  say "======== ${apart##*/}, which ran in a second cluster ========"
  cat "$images/apart.log"
fi
exit $status
