#!/bin/bash
# The steps of the release workflow, run from the project's root. The files to publish collect in dist/.
set -euo pipefail

tag=$GITHUB_REF_NAME
version=${tag#v}
registry=ghcr.io
image=$registry/${GITHUB_REPOSITORY,,}:$version

log_in() {
  docker login "$registry" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
}

# The packages come from the image's own first stage, so that all hold the same programs.
build() {
  # The Action and `abibot init` find a release by the version in the sources.
  if ! grep -qF "project(abibot VERSION $version " CMakeLists.txt; then
    echo "::error::the tag $tag is not the version that CMakeLists.txt states"
    exit 1
  fi
  local options=(--file deploy/container/Dockerfile --build-arg "ABIBOT_REPOSITORY=$GITHUB_REPOSITORY")
  docker build "${options[@]}" --target packages --output dist .
  docker build "${options[@]}" --tag "$image-$(uname -m)" \
    --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .

  # Nothing is published unless the archive finds a break on the runner, which is another system than it was built on.
  local trial status=0
  trial=$(mktemp -d)
  tar --extract --file dist/abibot-*.tar.gz --directory "$trial" --strip-components=1
  "$trial/bin/abibot" headers tests/example/sdk/{1.4.0,v2.0.0}/include --cache-dir "$trial/cache" || status=$?
  rm -rf "$trial"
  ((status == 1))
}

push() {
  log_in
  docker push "$image-$(uname -m)"
}

notes() {
  local download=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$tag
  cat <<TEXT
To have a repository's pull requests reviewed, run this in it and commit the file:

\`\`\`sh
curl -fsSL --create-dirs -o .github/workflows/abibot.yml $download/abibot.yml
\`\`\`

For the command line, on Linux with glibc 2.34 or later:

\`\`\`sh
pip install "$download/abibot-$version-py3-none-manylinux_2_34_\$(uname -m).whl"
\`\`\`

The container image is \`$image\`. [The changelog]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$tag/CHANGELOG.md) has the upgrade steps.
TEXT
}

publish() {
  log_in
  docker buildx imagetools create --tag "$image" "$image-x86_64" "$image-aarch64"
  sed "s|OWNER/abibot/deploy/action@main|$GITHUB_REPOSITORY/deploy/action@$tag|" deploy/workflows/abibot.yml >dist/abibot.yml
  (cd dist && sha256sum abibot* >SHA256SUMS)
  notes | gh release create "$tag" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --title "abibot $version" --notes-file -
}

case $1 in
  build) build ;;
  push) push ;;
  publish) publish ;;
esac
