#!/bin/bash
# Installs and builds all that a cluster needs, overlapping the slow parts. Usage: prepare.sh IMAGE_DIRECTORY
source "$(dirname "$0")/environment.sh"
images=${1:?usage: prepare.sh IMAGE_DIRECTORY}

"$STEPS/build-programs.sh" &
programs=$!
{ "$STEPS/install.sh" && "$STEPS/build-product-image.sh" "$images"; } &
wait_for_all $programs $!
"$STEPS/build-test-images.sh" "$images"
