#!/bin/bash
# Unpacks and compiles version 0.1, with today's node_modules. Usage: build-release.sh DIRECTORY
source "$(dirname "$0")/environment.sh"
output=${1:?usage: build-release.sh DIRECTORY}

say "building version 0.1"
mkdir "$output"
git -C "$ROOT" archive 69f8dea719cbcd55f656653f2a88f3f7b879e0e1 hooks manifests schemas package.json tsconfig.json |
  tar -xC "$output"
ln -s "$ROOT/node_modules" "$output/"
"$ROOT/node_modules/.bin/tsc" --project "$output" --noCheck
