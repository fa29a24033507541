# An operator's configuration for docs/tutorial.md, under which the example needs no network. Paths start here.
libraries:
  ferry: {git: ./ferry}

# This folder holds no wheel and no crate. The crate comes from its `crate_path` in git instead.
sources: {python: ./ferry, cargo: ./ferry}

# abibot would read this from the registry.
images:
  "registry.example/batch:3.1-cu129": {ships: {ferry-cu12: 1.4.0}}
  "registry.example/batch:3.1-cu130": {ships: {ferry-cu13: 1.4.0}}
  "registry.example/chat:0.5-cu129": {ships: {ferry-cu12: 2.0.0}}
  "registry.example/chat:0.5-cu130": {ships: {ferry-cu13: 2.0.0}}
