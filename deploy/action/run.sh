#!/bin/bash
# The steps of the Action. Inputs arrive as variables, so that none is ever read as shell syntax.
set -euo pipefail

fail() {
  echo "::error::$1"
  exit 2
}

# Puts the release of this Action's own version on the PATH, unless there is another abibot to run.
install() {
  if [ -n "${INPUT_IMAGE:-}" ] || command -v abibot >/dev/null; then return; fi
  [ "$(uname -s)" = Linux ] || fail "abibot runs on Linux only"
  local version archive releases folder expected actual name
  version=$(sed -n 's/^project(abibot VERSION \([0-9.]*\) .*/\1/p' "$(dirname "$0")/../../CMakeLists.txt")
  archive=abibot-$version-linux-$(uname -m).tar.gz
  releases=${INPUT_RELEASES:-$GITHUB_SERVER_URL/${ACTION_REPOSITORY:-$GITHUB_REPOSITORY}/releases/download}
  folder=$(mktemp -d "$RUNNER_TEMP/abibot-release.XXXXXX")
  for name in SHA256SUMS "$archive"; do
    curl --fail --silent --show-error --location --retry 3 --connect-timeout 30 --speed-time 30 \
      --output "$folder/$name" --url "${releases%/}/v$version/$name" ||
      fail "cannot download $name of release v$version. If that is not public, set the input 'releases' or 'image'."
  done

  expected=${INPUT_SHA256:-$(awk -v name="$archive" '$2 == name { print $1 }' "$folder/SHA256SUMS")}
  read -r expected _ <<<"${expected,,}"
  read -r actual _ < <(sha256sum <"$folder/$archive")
  [ "$actual" = "${expected#sha256:}" ] || fail "$archive has the checksum $actual, and should have ${expected:-one in SHA256SUMS}"
  tar --extract --gzip --file "$folder/$archive" --directory "$folder" --strip-components=1 --no-same-owner
  "$folder/bin/abibot" --version ||
    fail "the release does not run here. It needs glibc 2.34 or later; on an older system, set the input 'image'."
  echo "$folder/bin" >>"$GITHUB_PATH"
}

# The container sees a path of the runner at the same place, and cannot change it.
share_path() {
  [ -e "$1" ] || return 0
  local path
  path=$(realpath --no-symlinks -- "$1")
  [ -n "${shared[$path]:-}" ] || container+=(--volume "$path:$path:ro")
  shared[$path]=1
}

in_container() {
  docker run "${container[@]}" --entrypoint abibot "$INPUT_IMAGE" "$@"
}

# Gives the container what abibot would find on the runner. A variable goes by its name, so no secret is an argument.
prepare_container() {
  declare -gA shared=(["$RUNNER_TEMP"]=1)
  container=(--rm --user "$(id -u):$(id -g)" --network host --workdir "$PWD" --volume "$RUNNER_TEMP:$RUNNER_TEMP")
  export DOCKER_CONFIG=${DOCKER_CONFIG:-$HOME/.docker}
  local name kind
  for name in GITHUB_{ACTIONS,API_URL,EVENT_NAME,EVENT_PATH,OUTPUT,REF,REPOSITORY,SERVER_URL,STEP_SUMMARY} \
    GITEA_ACTIONS ABIBOT_{TOKEN,LOGIN,APP_ID,APP_KEY} DOCKER_CONFIG {http,https,all,no}_proxy {HTTPS,ALL,NO}_PROXY; do
    container+=(--env "$name")
  done
  for name in SSL_CERT_{FILE,DIR} ABIBOT_{TOKEN,APP_ID,APP_KEY}_FILE; do
    container+=(--env "$name")
    share_path "${!name:-}"
  done
  for name in "$PWD" "$DOCKER_CONFIG/config.json" "${INPUT_CONFIG:-}"; do share_path "$name"; done

  [ -n "${INPUT_CONFIG:-}" ] || return 0
  while read -r kind name; do
    if [ "$kind" = variable ]; then container+=(--env "$name"); else share_path "$name"; fi
  done < <(in_container doctor --needs --config "$INPUT_CONFIG")
}

run() {
  local arguments common program=abibot status=0
  case ${INPUT_COMMAND:-review} in
    review) arguments=(review --post --pr) ;;
    stale) arguments=(stale --post) ;;
    *) fail "the input 'command' is 'review' or 'stale'" ;;
  esac
  common=(--cache-dir "$RUNNER_TEMP/abibot-cache")
  [ -z "${INPUT_CONFIG:-}" ] || common+=(--config "$INPUT_CONFIG")
  if [ -n "${INPUT_IMAGE:-}" ]; then
    program=in_container
    prepare_container
  fi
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
  install) install ;;
  run) run ;;
esac
