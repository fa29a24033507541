"""Targets, ordinary spellings of files, limits and the cache."""

import json
import os

import pytest

CONTEXT = """shared: &shared
  base_image: ubuntu
  base_image_tag: 24.10
core:
  cuda12.9:
    <<: *shared
  python_version: "3.11"
  acme_ref: &ref 1.10
  torch_version: 2.10.0
server:
  cuda12.9: {runtime_image: registry.example/server, runtime_image_tag: v2-runtime, <<: *shared}
  cuda13.0:
    runtime_image: registry.example/server
    runtime_image_tag: v2-cu130
    acme_commit: "3fbd4d3"  # a fix that is not released
  cpu:
    <<: *shared
  acme_ref: *ref
worker:
  xpu:
  pip_wheel: engine==0.5rc1
"""
PROJECT = """[project]
name = "app"
dependencies = ["msgpack"]
[project.optional-dependencies]
server = ["acme[cu12]<=1.10"]
cu13 = ["kernel==3"]
"""
CARGO = '[package]\nname = "app"\n[dependencies]\nacme-sys = "=1.10.0"\n'


def test_targets_of_a_context(read_pins):
    files = {"context.yaml": CONTEXT, "pyproject.toml": PROJECT, "Cargo.toml": CARGO}
    files |= {"deps/requirements.worker.txt": "engine==0.4\nlink==1\n", "deps/requirements.workers.txt": "other==1\n"}
    reading = read_pins(files)
    assert {name: (t.get("cuda"), t["python"], t.get("image")) for name, t in reading.targets.items()} == {
        "core/cuda12.9": ("12.9", "3.11", "ubuntu:24.10"),
        "server/cpu": (None, "3.11", "ubuntu:24.10"),
        "server/cuda12.9": ("12.9", "3.11", "registry.example/server:v2-runtime"),
        "server/cuda13.0": ("13.0", "3.11", "registry.example/server:v2-cu130"),
        "worker/xpu": (None, "3.11", None),
    }
    torch, msgpack, crate = "torch 2.10.0 context.yaml:9", "msgpack pyproject.toml:3", "acme-sys =1.10.0 Cargo.toml:4"
    assert set(reading.of("core/cuda12.9")) == {"acme 1.10 context.yaml:8", torch, msgpack, crate}
    assert set(reading.of("server/cuda13.0")) == {
        *("acme 3fbd4d3 context.yaml:15", "acme-cu13 <=1.10 pyproject.toml:5", "kernel ==3 pyproject.toml:6"),
        *(torch, msgpack, crate),
    }
    assert "acme-cu12 <=1.10 pyproject.toml:5" in reading.of("server/cuda12.9")
    assert set(reading.of("server/cpu")) == {"acme 1.10 context.yaml:8", torch, msgpack, crate}
    assert set(reading.of("worker/xpu")) == {
        *("engine ==0.5rc1 context.yaml:21", "link ==1 deps/requirements.worker.txt:2"),
        *(torch, msgpack),
    }
    assert "other ==1 deps/requirements.workers.txt:1" in reading.of()


def test_the_configuration_assigns_files_and_makes_targets(read_pins):
    files = {"context.yaml": CONTEXT, "plugin/pyproject.toml": PROJECT, "tools/pins.cfg": "acme==1.0\n"}
    assert "plugin/pyproject.toml" in read_pins(files).targets
    rules = {"server/*": {"files": ["plugin"], "platform": "arm64"}, "tools": {"files": "tools/pins.cfg", "cuda": 12.8}}
    reading = read_pins(files, targets=rules)
    assert not any(name.startswith("plugin") for name in reading.targets)
    assert "acme <=1.10 plugin/pyproject.toml:5" in reading.of("server/cuda13.0")
    assert reading.targets["server/cpu"]["platform"] == "aarch64"
    assert (reading.of("tools"), reading.targets["tools"]["cuda"]) == (["acme ==1.0 tools/pins.cfg:1"], "12.8")
    assert read_pins(files, targets={"srever/*": {"files": ["nothing.txt"]}}).problems == [
        "the configuration: no file with pins matches `nothing.txt`",
        "the configuration: no target matches `srever/*`, so its files belong to none",
    ]


@pytest.mark.parametrize(("xpu", "mismatched"), [("v0.14.0", []), ("v0.15.0", ["app/cuda13.0", "app/xpu"])])
def test_a_variants_own_version_wins_over_the_groups_extra(read_pins, xpu, mismatched):
    context = f"app:\n  vllm_ref: v0.15.0\n  cuda13.0: {{}}\n  xpu: {{vllm_ref: {xpu}}}\n"
    project = '[project]\nname = "a"\n[project.optional-dependencies]\napp = ["vllm==0.16.0"]\n'
    findings = read_pins({"context.yaml": context, "pyproject.toml": project}).json["findings"]
    assert [(item["rule"], *item["targets"]) for item in findings] == [("lock-mismatch", name) for name in mismatched]


def test_only_a_dockerfile_beside_the_context_installs_into_its_variants(read_pins):
    files = {"ship/context.yaml": "app:\n  cuda13.0: {}\n", "ship/parts/app.Dockerfile": "RUN pip install a==1\n"}
    reading = read_pins(files | {"recipes/app/Dockerfile": "FROM other:1\nRUN pip install b==2\n"})
    assert reading.of("app/cuda13.0") == ["a ==1 ship/parts/app.Dockerfile:1"]


def test_a_context_of_another_tool_is_left_alone(read_pins):
    reading = read_pins({"chart/context.yaml": "a: {{ b }}\n---\n- c\n", "requirements.txt": "acme==1+cu128\n"})
    assert (reading.status, reading.targets["requirements.txt"]["cuda"]) == (0, "12.8")


SAMPLES = {
    "context.yaml": CONTEXT,
    "pyproject.toml": PROJECT,
    "Cargo.toml": CARGO,
    "Cargo.lock": '[[package]]\nname = "acme-sys"\nversion = "1.10.0"\nsource = "registry+https://index.example"\n',
    "worker/requirements.txt": "link==1 \\\n  --hash=sha256:aa\nacme>=1\n",
}
SPELLINGS = {
    "byte order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no final line break": lambda text: text.rstrip(),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "wide spacing": lambda text: text.replace(" = ", "\t=  ").replace(": ", ":   "),
    "comments": lambda text: text.replace("\n", " # größer 日本語\n").replace("\\ # größer 日本語", "\\"),
    "quotes": lambda text: text.replace('"', "'").replace("24.10", '"24.10"').replace("&ref 1.10", "&ref '1.10'"),
    "letter case": lambda text: text.replace("acme_ref", "ACME_REF").replace("cuda", "CUDA").replace("acme[", "Acme["),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_ordinary_spellings_read_as_the_clean_form(read_pins, spelling):
    def without_columns(value):
        return json.loads(json.dumps(value), object_hook=lambda item: {k: v for k, v in item.items() if k != "column"})

    clean = read_pins(SAMPLES)
    assert clean.status == 0 and len(clean.targets) == 5
    changed = read_pins({name: SPELLINGS[spelling](text) for name, text in SAMPLES.items()})
    assert without_columns(changed.json) == without_columns(clean.json)


def test_what_is_ambiguous_or_past_a_limit_is_refused_by_name(read_pins):
    start = "app:\n  acme_ref: v1\n"
    bomb = "a0: &a0 [x]\n" + "".join(f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 12))
    cases = {
        "a/context.yaml": (start + "  acme_ref: v2\n", ":3: `acme_ref` is also set on line 2; the later one is taken"),
        "b/context.yaml": (start + '  note: "open\n  more: 1\n', ":3: a quote is not closed"),
        "c/context.yaml": (start + "\tother: 1\n", ":3: it is not valid YAML: a tab is used to indent"),
        "ca/context.yaml": (
            "app:\n  acme_ref:\u00a0v1\n  b: 2\n",
            ":3: it is not valid YAML: illegal map value; a colon is followed by a no-break space"
            ", which YAML takes for a letter",
        ),
        "d/context.yaml": (start + "loop: &a [*a]\n", ":3: an alias refers to the value that holds it"),
        "e/context.yaml": (start + bomb, ":9: with its aliases expanded it has more than 500000 values or 32 MB"),
        "f/context.yaml": (start + "deep: " + "[" * 100_000, ":3: it is nested deeper than 64"),
        "g/context.yaml": (start + "#" * (4 << 20), ": it is larger than 4 MB"),
        "h/context.yaml": (start + "---\n" + start, ":4: a second YAML document starts here, and only one is allowed"),
        "i/Cargo.toml": ("a" + ".a" * 100_000 + " = 1\n", ":1: a key has more than 32 parts"),
        "j/Cargo.toml": ("a = " + "[" * 200 + "]" * 200, ":1: it is nested deeper than 64"),
        "k/Cargo.toml": (
            "\n# größer".encode("latin-1"),
            ":2: it is not valid TOML: Encountered invalid utf-8 sequence",
        ),
        "k/requirements.txt": ("acme\0==1", ": it holds NUL bytes; save it as UTF-8 text"),
        "l/requirements.txt": ("#" * (33 << 20), ": l/requirements.txt is longer than the limit of 33554432 bytes"),
    }
    chain = {f"m/{i}.pip": f"-r {i + 1}.pip\n" for i in range(40)} | {"m/requirements.txt": "-r 0.pip\n"}
    reading = read_pins({name: text for name, (text, _) in cases.items()} | chain)
    assert reading.status == 3
    assert reading.problems == [name + cause for name, (_, cause) in cases.items()] + [
        "m/31.pip:1: `32.pip` is included through more than 32 files"
    ]


def test_the_cache_follows_files_links_and_the_catalogue(read_pins, repository):
    os.symlink("real.cfg", repository.path / "requirements.txt")
    files = {"real.cfg": "-r more.pip\nacme==1\n", "more.pip": "link==1\n", "Cargo.toml": CARGO}
    assert read_pins(files).json == read_pins(files).json
    assert read_pins({"real.cfg": "-r more.pip\nacme==2\n", "more.pip": "link==2\n"}).of() == [
        "acme-sys =1.10.0 Cargo.toml:4",
        "link ==2 more.pip:1",
        "acme ==2 real.cfg:2",
    ]
    assert len(read_pins({}, libraries={}).of()) == 2


def test_text_and_markdown_show_targets_and_loose_pins(read_pins, abibot, repository):
    read_pins({"requirements.txt": "acme==1+cu128\n", "tests/Cargo.toml": CARGO})
    assert abibot("pins", cwd=repository.path).out == (
        "requirements.txt: CUDA 12.8, the image's or the default Python, x86_64\n"
        "Kind   Name  Pin        Where\n"
        "wheel  acme  ==1+cu128  requirements.txt:1\n\n"
        "In no target\n"
        "Kind   Name      Pin      Where\n"
        "crate  acme-sys  =1.10.0  tests/Cargo.toml:4\n\n"
        "2 pins and 1 target.\n"
    )
    markdown = abibot("pins", "--format=markdown", cwd=repository.path).out
    assert "| wheel | `acme` | `==1+cu128` | `requirements.txt:1` |" in markdown


def test_a_target_shows_the_build_that_states_it(abibot, repository):
    dockerfile = "ARG CUDA\nFROM nvidia/cuda:$CUDA-base AS serve\n"
    repository.commit({"Dockerfile": dockerfile, "build.sh": "docker build --target serve --build-arg CUDA=13.0.1 .\n"})
    assert "Built at `build.sh:1`, stage `serve`, with `CUDA=13.0.1`\n" in abibot("pins", cwd=repository.path).out
    (target,) = abibot("pins", "--format=json", cwd=repository.path).json["targets"]
    assert (target["file"], target["stage"], target["args"]) == ("Dockerfile", "serve", {"CUDA": "13.0.1"})
