#!/bin/bash
# Runs the benchmark in clusters that have no route out. Needs what test/cluster needs. See run.sh --help.
source "$(dirname "$0")/../cluster/steps/environment.sh"
export BENCH_NODE=$CACHE/node24/bin/node

# Arguments are checked first, so that a mistake costs no build.
needs=$(node "$ROOT/test/bench/main.js" --needs "$@")
[[ $needs != Usage:* ]] || { echo "$needs" && exit; }
require_root

mkdir -p "$CACHE"
BENCH_IMAGES=$(mktemp -d "$CACHE/run.XXXXXX")
export BENCH_IMAGES
trap 'rm -rf "$BENCH_IMAGES"' EXIT
(cd "$ROOT" && npm run --silent prepare)
if [[ $needs == *images* ]]; then
  "$STEPS/prepare.sh" "$BENCH_IMAGES"
else
  "$STEPS/install.sh"
  "$STEPS/build-programs.sh"
fi
export RELEASED_SOURCE=$BENCH_IMAGES/released
if [[ $needs == *released* ]]; then "$STEPS/build-release.sh" "$RELEASED_SOURCE"; fi
if [[ $needs == *peer* ]]; then
  say "building the official operator"
  BENCH_PEER_SOURCE=$(
    lock programs
    cd "$ROOT/test/tailnet"
    CGO_ENABLED=0 go build -o "$TAILNET_LB_BIN/" tailscale.com/cmd/k8s-operator &&
      go list -m -f '{{.Dir}}' tailscale.com
  )
  export BENCH_PEER_SOURCE
fi

node "$ROOT/test/bench/main.js" "$@" &
benchmark=$!
trap 'kill $benchmark; wait $benchmark' INT TERM
wait $benchmark
