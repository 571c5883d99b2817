#!/bin/bash
# Runs tailnet-lb beside the real official operator, then migrates from it, in a cluster that has no route out.
# Needs what test/cluster needs, and takes METACONTROLLER_BIN and METACONTROLLER_CRDS likewise.
source "$(dirname "$0")/../cluster/steps/environment.sh"
source "$STEPS/image-archives.sh"
require_root

mkdir -p "$CACHE"
images=$(mktemp -d "$CACHE/run.XXXXXX")
trap 'rm -rf "$images"' EXIT
"$STEPS/prepare.sh" "$images"

fill_program() { cp "$TAILNET_LB_BIN/$program" . && mkdir -m 1777 tmp; }

say "building the official operator"
OFFICIAL_SOURCE=$(
  lock programs
  cd "$ROOT/test/tailnet"
  CGO_ENABLED=0 go build -o "$TAILNET_LB_BIN/" tailscale.com/cmd/k8s-operator tailscale.com/cmd/k8s-nameserver || exit
  for program in k8s-operator k8s-nameserver; do
    cached_archive $program "$(digest "$TAILNET_LB_BIN/$program")" assemble "docker.io/tailscale/$program:v1.102.5" \
      '{"Entrypoint":["/'$program'"],"Env":["HOME=/tmp","TS_NO_LOGS_NO_SUPPORT=true","TS_DISABLE_PORTMAPPER=1"]}' \
      fill_program
    publish_archive "$images" $program
  done
  go list -m -f '{{.Dir}}' tailscale.com
)
export OFFICIAL_SOURCE

export RELEASED_SOURCE=$images/released
"$STEPS/build-release.sh" "$RELEASED_SOURCE"

cd "$ROOT"
TAP_TIMEOUT=3000 "$STEPS/with-cluster.sh" --images "$images" node test/migration/migration.test.js &
trap 'kill $! 2>/dev/null || true; wait; exit 130' INT TERM
wait $!
