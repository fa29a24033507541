# The built-in layer of the configuration: what abibot knows of libraries, and where it looks for them.
libraries:
  nixl:
    git: https://github.com/ai-dynamo/nixl
    headers: [src/api/cpp]
    refs: [nixl_ref, nixl_commit]
    crates: [nixl-sys]
    crate_path: src/bindings/rust
    build_check: cargo clean -p nixl-sys && NIXL_NO_STUBS_FALLBACK=1 cargo build --locked
    wheels: [nixl, nixl-cu12, nixl-cu13]
    module: nixl
    sonames: ["libnixl*.so*"]
    dlopen: [libnixl_capi.so]

  torch:
    wheels: [torch]
    wheel_refs: [torch_version]
    companions: [torchvision, torchaudio]
    module: torch
    preloads: ["libtorch*.so", "libc10*.so", libshm.so]
    sonames: ["libtorch.so", "libtorch_*.so", "libc10*.so"]
    umbrella: [torch/all.h, torch/library.h]
    umbrella_include: [torch/csrc/api/include]
    standard: c++17

sources:
  python: [https://pypi.org/simple]
  cargo: https://index.crates.io

# Beside the hosts named above: where those send downloads, and the common image registries.
allow_hosts:
  - files.pythonhosted.org
  - static.crates.io
  - download.pytorch.org
  - download-r2.pytorch.org
  - pypi.nvidia.com
  - api.github.com
  - "*.githubusercontent.com"
  - "*.docker.io"
  - "*.docker.com"
  - ghcr.io
  - nvcr.io
  - "*.nvcr.io"
  - quay.io
  - "*.quay.io"

stale: {schedule: "0 6 * * 1"}
fail_on: error
