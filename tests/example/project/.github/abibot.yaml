libraries:
  ferry:
    git: https://git.example/ferry/ferry
    headers: [include]
    refs: [ferry_ref]
    crates: [ferry-sys]
    crate_path: rust
    wheels: [ferry, ferry-cu12, ferry-cu13]
    module: ferry
    sonames: [libferry.so*]
