"""Crate pins, and the lock files that cover them."""

import pytest

REGISTRY = "registry+https://github.com/rust-lang/crates.io-index"
GIT = "https://git.example/acme"
CONTEXT = "app:\n  cuda13.0: {}\n  acme_ref: v1.0.0\n"


def package(name: str, body: str = "") -> str:
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\n{body}\n'


def needs(requirement: str, name: str = "app") -> str:
    return package(name, f"[dependencies]\nacme-sys = {requirement}")


def lock(version: str, *users: str, source: str = REGISTRY) -> str:
    text = f'version = 4\n[[package]]\nname = "acme-sys"\nversion = "{version}"\nsource = "{source}"\n'
    return text + "".join(f'[[package]]\nname = "{u}"\nversion = "0.1.0"\ndependencies = ["acme-sys"]\n' for u in users)


def test_every_form_of_dependency_is_read(read_pins):
    reading = read_pins(
        {
            "Cargo.toml": f"""[workspace]
members = ["lib/*"]
[workspace.dependencies]
native = {{ package = "acme-sys", version = "1.0" }}
serde = "1"
[patch.crates-io]
acme-sys = {{ git = "{GIT}", rev = "3fbd4d3" }}
""",
            "lib/inherits/Cargo.toml": package("inherits", "[dependencies]\nnative.workspace = true"),
            "lib/optional/Cargo.toml": needs('{ "é" = "é", version = "=1.0.1", optional = true }', "optional"),
            "lib/table/Cargo.toml": package("table", "[target.'cfg(unix)'.build-dependencies.acme-sys]\nversion='~1'"),
            "lib/path/Cargo.toml": needs('{ path = "../../vendor/acme" }', "path"),
            "lib/git/Cargo.toml": needs(f'{{\n  git = "{GIT}",\n  tag = "v1.0.1",\n}}', "git"),
            "other/Cargo.lock": lock("0.9.0"),
        }
    )
    assert reading.of() == [
        "acme-sys 1.0 Cargo.toml:4",
        "acme-sys Cargo.toml:7 patch",
        "acme-sys lib/git/Cargo.toml:7",
        "acme-sys =1.0.1 lib/optional/Cargo.toml:5",
        "acme-sys lib/path/Cargo.toml:5",
        "acme-sys ~1 lib/table/Cargo.toml:5",
        "acme-sys 0.9.0 other/Cargo.lock:4 lock",
    ]
    sources = [[pin.get(key) for key in ("url", "revision", "path")] for pin in reading.json["pins"]]
    assert sources[1:3] == [[GIT, "3fbd4d3", None], [GIT, "v1.0.1", None]]
    assert sources[4] == [None, None, "vendor/acme"]
    assert (reading.status, reading.problems, reading.mismatches) == (0, [], [])


NESTED = package("binding", '[workspace]\n[dependencies]\napp = { path = ".." }')
MEMBERS = '[workspace]\nmembers = ["a", "b"]\n'
CASES = {
    "in step": ({"Cargo.toml": needs('"1"'), "Cargo.lock": lock("1.4.0", "app")}, []),
    "left behind": (
        {"Cargo.toml": needs('"=1.1.0"'), "Cargo.lock": lock("1.0.0", "app")},
        ["`Cargo.lock` does not match `acme-sys =1.1.0`"],
    ),
    "left behind through a path dependency": (
        {
            "Cargo.toml": needs('"=1.1.0"'),
            "Cargo.lock": lock("1.1.0", "app"),
            "py/Cargo.toml": NESTED,
            "py/Cargo.lock": lock("1.0.0", "app"),
        },
        ["`py/Cargo.lock` does not match `acme-sys =1.1.0`"],
    ),
    "an optional dependency that the outer build leaves off": (
        {
            "Cargo.toml": needs('{ version = "=1.1.0", optional = true }'),
            "py/Cargo.toml": NESTED,
            "py/Cargo.lock": '[[package]]\nname = "app"\nversion = "0.1.0"\n',
        },
        [],
    ),
    "another git tag": (
        {
            "Cargo.toml": needs(f'{{ git = "{GIT}.git", tag = "v2" }}'),
            "Cargo.lock": lock("1.0.0", "app", source=f"git+{GIT}?tag=v1#{'a' * 40}"),
        },
        [f"`Cargo.lock` does not match `acme-sys from {GIT}.git at v2`"],
    ),
    "a patch that is locked": (
        {
            "Cargo.toml": needs('"1"') + f'[patch.crates-io]\nacme-sys = {{ git = "{GIT}", tag = "v1" }}\n',
            "Cargo.lock": lock("1.0.0", "app", source=f"git+{GIT}?tag=v1#{'a' * 40}"),
        },
        [],
    ),
    "dropped": (
        {"Cargo.toml": package("app"), "Cargo.lock": lock("1.0.0", "app")},
        ["`Cargo.lock` still holds `acme-sys`"],
    ),
    "members that exclude each other": (
        {
            "Cargo.toml": MEMBERS,
            "a/Cargo.toml": needs('"0.10"', "a"),
            "b/Cargo.toml": needs('"=1.0.0"', "b"),
            "Cargo.lock": lock("0.10.1", "a", "b"),
        },
        ["`acme-sys 0.10` and `=1.0.0` cannot both hold"],
    ),
    "separate builds": ({"a/Cargo.toml": needs('"0.10"', "a"), "b/Cargo.toml": needs('"=1.0.0"', "b")}, []),
}


@pytest.mark.parametrize("case", CASES)
def test_lock_mismatch(read_pins, case):
    files, expected = CASES[case]
    reading = read_pins(files | {"context.yaml": CONTEXT})
    assert (reading.mismatches, reading.problems) == (expected, [])
    assert all(finding["targets"] == ["app/cuda13.0"] for finding in reading.json["findings"])


def test_a_mismatch_says_what_fails_and_what_to_run(read_pins):
    (finding,) = read_pins(CASES["left behind through a path dependency"][0]).json["findings"]
    assert finding["message"] == (
        "`Cargo.toml:5` asks for `acme-sys =1.1.0`, but `py/Cargo.lock` holds `1.0.0`. "
        "`cargo build --locked` fails before anything is built."
    )
    assert finding["fix"] == "Run `cargo update --workspace --manifest-path py/Cargo.toml` and commit `py/Cargo.lock`."


def test_a_malformed_file_costs_only_its_own_pins(read_pins):
    reading = read_pins(
        {
            "good/Cargo.toml": needs('"1"'),
            "good/Cargo.lock": "<<<<<<< HEAD\n",
            "orphan/Cargo.toml": needs("{ workspace = true }"),
            "range/Cargo.toml": needs('"==1"'),
            "outside/Cargo.toml": needs('{ path = "../../acme" }'),
        }
    )
    assert (reading.status, reading.of(), reading.mismatches) == (3, ["acme-sys 1 good/Cargo.toml:5"], [])
    assert reading.problems[0].startswith("good/Cargo.lock:1: it is not valid TOML: ")
    assert reading.problems[1:] == [
        "orphan/Cargo.toml:5: `acme-sys` is inherited, but no workspace defines it",
        "outside/Cargo.toml:5: the path of `acme-sys` leads out of the repository",
        "range/Cargo.toml:5: `==1` is no Cargo version requirement",
    ]
