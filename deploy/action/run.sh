#!/bin/bash
# The steps of the Action. Inputs arrive as variables, so that none is ever read as shell syntax.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
archive=$RUNNER_TEMP/abibot-image/abibot.tar

# Names the sources, if the image has to be built from them.
key() {
  if [ -z "${INPUT_IMAGE:-}" ] && ! command -v abibot >/dev/null; then
    digest=$(tar -C "$root" --sort=name --mtime=@0 --owner=0 --group=0 --exclude=.git -c . | sha256sum)
    echo "key=${digest:0:32}" >>"$GITHUB_OUTPUT"
  fi
}

build() {
  docker build --tag abibot --file "$root/deploy/container/Dockerfile" "$root"
  mkdir -p "$(dirname "$archive")"
  docker save --output "$archive" abibot
}

in_container() {
  [ -n "${INPUT_IMAGE:-}" ] || docker load --quiet --input "$archive"
  local options=(--rm --user "$(id -u):$(id -g)" --workdir "$PWD" --volume "$PWD:$PWD:ro")
  options+=(--volume "$RUNNER_TEMP:$RUNNER_TEMP" --env ABIBOT_TOKEN --env ABIBOT_LOGIN --env GITEA_ACTIONS)
  for name in ACTIONS API_URL EVENT_NAME EVENT_PATH OUTPUT REF REPOSITORY SERVER_URL STEP_SUMMARY; do
    options+=(--env "GITHUB_$name")
  done
  docker run "${options[@]}" --entrypoint abibot "${INPUT_IMAGE:-abibot}" "$@"
}

run() {
  local arguments common program=in_container status=0
  case ${INPUT_COMMAND:-review} in
    review) arguments=(review --post --pr) ;;
    stale) arguments=(stale --post) ;;
    *) echo "::error::the input 'command' is 'review' or 'stale'"; exit 2 ;;
  esac
  common=(--cache-dir "$RUNNER_TEMP/abibot-cache")
  [ -z "${INPUT_CONFIG:-}" ] || common+=(--config "$INPUT_CONFIG")
  if [ -z "${INPUT_IMAGE:-}" ] && command -v abibot >/dev/null; then program=abibot; fi
  "$program" "${arguments[@]}" "${common[@]}" || status=$?
  # Pull requests share only the cache that their base saves, so a push reads all that the branch ships.
  if [ "${GITHUB_EVENT_NAME:-}" = push ]; then "$program" check "${common[@]}" >/dev/null || true; fi

  # The exit status tells what was found. Whether that blocks a merge is for `fail_on` to say.
  case $(sed -n 's/^blocks=//p' "$GITHUB_OUTPUT") in
    true) exit 1 ;;
    false) exit 0 ;;
    *) exit "$status" ;;
  esac
}

case $1 in
  key) key ;;
  build) build ;;
  run) run ;;
esac
