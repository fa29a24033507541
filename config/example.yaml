# yaml-language-server: $schema=abibot.schema.json
#
# Every key of the configuration, each optional. A repository keeps its own in .github/abibot.yaml, which is read at a
# pull request's base commit. The operator's file (--config) is applied last, and alone may hold local paths and the
# keys at the end of this file.

# Native libraries, merged key by key into the built-in catalogue (libraries.yaml).
libraries:
  acme:
    git: https://github.com/example/acme
    tags: ["release-{version}"]          # beside {version} and v{version}
    headers: [include]                   # the public header folders or files
    include: [third_party/include]       # these four are found when they are left out
    defines: [ACME_SHARED=1]
    language: c++
    standard: c++17
    versioned: ["acme_*_attr"]           # a later release still serves their old form, as through symbol versions
    refs: [acme_ref]                     # context.yaml keys, Dockerfile ARGs and shell variables that hold the SDK ref
    crates: [acme-sys]
    crate_path: bindings/rust            # stands in for the published crate when the registry does not answer
    build_check: cargo clean -p acme-sys && cargo build --locked
    bundled_with: [vendored]             # features with which a crate brings its own copy of the library
    bundled_unless: [system, ACME_DIR]   # features and variables that make it take an installed one all the same
    wheels: [acme, acme-cu12, acme-cu13] # the plain one first
    wheel_refs: [acme_version]           # keys and variables that hold the wheel's version
    companions: [acme-vision]            # released together with it
    build_labels: [ac]                   # as in an extension's 1.0+ac2.1
    backend_index: https://wheels.example/{backend}   # for uv's --torch-backend
    backend_wheels: [acme, acme-vision]
    module: acme
    preloads: ["libacme*.so"]            # loaded by importing the module
    sonames: ["libacme*.so*"]
    dlopen: [libacme_plugin.so]          # opened by bare name
    api_tables: [_ACME_API]              # tables of functions through which extensions call its C API
    api_modules: {1: acme.core._impl, 2: acme._core._impl}   # which module serves them, by major version
    globals: [libacme_core.so]           # loaded with RTLD_GLOBAL, so extensions need not link them
    optional: false                      # true if wheels reach it only through modules that they can do without
    common: false                        # true if its pin is no sign of a native build
    lockstep:                            # what its wheel holds to its own version at import
      wheels: {acme-data: exact}
      since: "1.2"
      unless: ACME_SKIP_VERSION_CHECK
    umbrella: [acme/all.h]               # of the headers in its wheel, archive or image, those that programs include
    umbrella_include: [acme/api]

sources:
  python: [https://pypi.org/simple]      # indexes, find-links pages or GitHub release pages; replaces the default
  cargo: https://index.crates.io
  images: {registry.example: "https://mirror.example"}

# A name, a group or a glob over names. A new name with files or a dockerfile makes a target.
targets:
  server/*:
    files: [bindings/python/pyproject.toml]
    python: "3.12"
  tools:
    files: [tools/requirements.txt]
    cuda: "12.9"
    platform: aarch64
  worker:                                # four targets, in place of what CI is seen to build of this file
    dockerfile: docker/Dockerfile
    stage: runtime
    args: {CUDA_VERSION: [12.9.1, 13.0.1], PYTHON_VERSION: "3.12"}
    platform: [x86_64, aarch64]
  legacy/*: {ignore: true}

# What an image ships, for when abibot cannot pull it.
images:
  "registry.example/runtime:1.2": {ships: {acme-cu13: 1.0.0}}

# Commands that a review adds for each affected target.
verify: ["make smoke FRAMEWORK={group} CUDA={cuda}"]

# A wheel without code for one of these gets a warning.
gpus: [sm_90, sm_120]

# The least verdict that fails the check: warning, incomplete, error or never.
fail_on: error

# When a pull request that moves a native pin gets a comment: always, or only for problems.
comment: always

# The severity of a rule's findings: off, note, warning or error.
rules: {gpu-code-missing: "off", pin-replaced: error}

# When the service refreshes the issue on stale pins: cron in UTC, or off.
stale: {schedule: "0 6 * * 1"}

# Accepted findings. They stay visible in the comment.
waive:
  - {id: 4f1c9a20, reason: not loaded in this image, until: 2027-03-01}

# --- The operator's file only ---

# Beside the hosts of the catalogue, of the operator's sources and of the forge.
allow_hosts: [git.example, "*.cdn.example"]
# Whether to contact only those, and no public host that the base branch, a redirect or a maintainer names.
listed_hosts_only: false

credentials:
  - {host: mirror.example, username: reader, secret_env: MIRROR_PASSWORD, repositories: [example/*]}
  - {host: git.example, secret_file: /etc/abibot/git-token}

cache_size_mb: 10240
