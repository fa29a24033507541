"""NIXL's headers, and pull requests of Dynamo."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import Row, abibot, expect, measure
from repositories import version_and_diff

TAGS = ("0.10.1", "v1.0.0")
API = "src/api/cpp"
CLANG = "clang++-19 -std=c++17 -fsyntax-only"


def unpack(nixl: Path, folder: Path) -> list[Path]:
    """The source folders of both tags."""
    for tag in TAGS:
        (folder / tag).mkdir()
        paths = [
            API,
            "src/utils/common",
            "src/utils/serdes",
            "src/bindings/rust/wrapper.cpp",
            "src/bindings/rust/wrapper.h",
        ]
        archive = subprocess.run(["git", "-C", nixl, "archive", tag, *paths], check=True, capture_output=True)
        subprocess.run(["tar", "-x", "-C", folder / tag], input=archive.stdout, check=True)
    return [folder / tag for tag in TAGS]


def parse_headers(tree: Path) -> str:
    includes = " ".join(f"-include {header}" for header in sorted((tree / API).glob("*.h")))
    return f"{CLANG} -I{tree / API} {includes} -x c++ /dev/null"


def header_rows(nixl: Path, folder: Path) -> Iterator[Row]:
    """All three tools read the top-level headers, because the others need abseil."""
    trees = unpack(nixl, folder)
    paths = [word for header in sorted((trees[1] / API).glob("*.h")) for word in ("--path", f"{API}/{header.name}")]
    ours = abibot(folder, "headers", *TAGS, "--git", nixl, *paths)
    expect(any("operator[]" in c["entity"] and c["impact"] == "binary" for c in ours.json["changes"]), "operator[]")

    clang = measure(" && ".join(map(parse_headers, trees)))
    expect(clang.status == 0, f"Clang to parse the headers: {clang.out}")
    yield Row("Headers, empty cache", ours, "clang++ -fsyntax-only", clang)

    for tree in trees:
        headers = "\n".join(map(str, sorted((tree / API).glob("*.h"))))
        (tree / "acc.xml").write_text(
            f"<version>{tree.name}</version>\n<headers>{headers}</headers>\n<gcc_options>-std=c++17</gcc_options>\n"
        )
    sides = f"-old {trees[0]}/acc.xml -new {trees[1]}/acc.xml"
    checker = measure(f"cd {folder} && abi-compliance-checker -l sdk -headers-only -lang C++ {sides}")
    expect(checker.status == 1, f"abi-compliance-checker to find a break: {checker.out}")
    yield Row("Headers, empty cache", ours, "abi-compliance-checker", checker)


def review_rows(nixl: Path, dynamo: Path, head: str, folder: Path) -> Iterator[Row]:
    """`head` is pull request 9283 as one commit."""
    review = ["review", "--repo", dynamo, "--base", f"{head}^", "--head", head]
    settings = {"libraries": {"nixl": {"git": nixl}}}
    cold = abibot(folder, *review, settings=settings)
    warm = abibot(folder, *review, settings=settings, warm=True)
    expect(any(f["rule"] == "binding-does-not-compile" for f in cold.json["findings"]), "the binding's error")
    expect(warm.out == cold.out, "the same report from the cache")

    trees = unpack(nixl, folder)
    bindings = [
        f"{CLANG} -I{sdk / API} -I{sdk}/src/utils {crate}/src/bindings/rust/wrapper.cpp 2>/dev/null; echo $?"
        for crate in trees
        for sdk in trees
    ]
    clang = measure("\n".join([*map(parse_headers, trees), *bindings]))
    expect(clang.out.split() == ["0", "0", "1", "0"], f"only the new crate on the old SDK to fail: {clang.out}")
    yield Row("Pull request 9283, cold", cold, "Clang on 2 SDKs and 4 crate-SDK pairs", clang)
    yield Row("Pull request 9283, warm", warm, "The cold run", cold)


def quiet_rows(dynamo: Path, start: str, folder: Path) -> Iterator[Row]:
    """The newest commit before `start` that changes only Rust sources."""
    log = [
        "git",
        "-C",
        dynamo,
        "log",
        "--first-parent",
        "-200",
        "--name-only",
        "--no-renames",
        "--format=%x00%H",
        start,
    ]
    commits = [entry.split() for entry in subprocess.check_output(list(map(str, log)), text=True).split("\0")[1:]]
    head = next(commit for commit, *paths in commits if paths and all(path.endswith(".rs") for path in paths))
    ours = abibot(folder, "review", "--repo", dynamo, "--base", f"{head}^", "--head", head)
    expect(ours.status == 0 and not ours.json["findings"], "an empty report")
    peer = version_and_diff(dynamo, f"{head}^", head)
    yield Row("A pull request that moves no pin", ours, "abibot --version, git diff", peer)
