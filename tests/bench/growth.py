"""Ten times the pins, targets, symbols and layers, on generated input."""

import gzip
import hashlib
import io
import json
import subprocess
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from images import blob, inventory
from measure import Row, Run, abibot, expect
from support.example import BREAKING, CONTEXT, Example
from support.repository import Repository


def pins(count: int, folder: Path) -> Run:
    project = Repository(folder / "project")
    project.commit({"requirements.txt": "".join(f"package{i}==1.{i}\n" for i in range(count))})
    run = abibot(folder, "pins", "--repo", project.path)
    expect(len(run.json["pins"]) == count, f"{count} pins")
    return run


def targets(count: int, folder: Path) -> Run:
    example = Example(folder)
    group = (
        "g{0}:\n  ferry_ref: 1.4.0\n  cuda13.0:\n    runtime_image: registry.example/g{0}\n    runtime_image_tag: v1\n"
    )
    example.project.commit({CONTEXT: "".join(group.format(i) for i in range(count))})
    example.project.commit({"Cargo.toml": BREAKING["Cargo.toml"]})
    review = ["review", "--repo", example.project.path, "--base", "HEAD^"]
    # Warm, or Clang's fixed cost would hide the growth.
    run = abibot(folder, *review, settings=example.settings(), warm=True)
    expect(len(run.json["findings"][0]["targets"]) == count, f"{count} broken targets")
    return run


def matrix_rows(count: int, folder: Path) -> Run:
    """A workflow builds one Dockerfile for each row of its matrix, and the change moves a pin of all of them."""
    step = {"uses": "docker/build-push-action@v6", "with": {"push": True, "build-args": "ROW=${{ matrix.row }}"}}
    job = {"strategy": {"matrix": {"row": [f"1.{i}" for i in range(count)]}}, "steps": [step]}
    workflow = json.dumps({"on": "release", "jobs": {"image": job}}, indent=2)
    dockerfile = "FROM python:3.12\nARG ROW\nRUN pip install acme==$ROW\nRUN pip install torch=={}\n"
    project = Repository(folder / "project")
    project.commit({".github/workflows/images.yml": workflow, "Dockerfile": dockerfile.format("2.9.1")})
    project.commit({"Dockerfile": dockerfile.format("2.10.0")})
    run = abibot(folder, "review", "--repo", project.path, "--base", "HEAD^")
    expect(len({name for item in run.json["unchecked"] for name in item["targets"]}) == count, f"{count} targets")
    return run


def symbols(count: int, folder: Path) -> Run:
    """Every hundredth function has a changed parameter."""

    def name(i: int, parameter: str) -> str:
        return f"_ZN4acme{len(str(i)) + 1}f{i}E{parameter}"

    def link(output: str, assembly: str, *more: object) -> None:
        command = ["gcc", "-shared", "-nostdlib", "-o", str(folder / output), "-x", "assembler", "-", *map(str, more)]
        subprocess.run(command, input=assembly, text=True, check=True)

    defined = [name(i, "i" if i % 100 else "j") for i in range(count)]
    link("libacme.so", "".join(f".globl {symbol}\n.type {symbol}, @function\n{symbol}: ret\n" for symbol in defined))
    link("user.so", ".data\n" + "".join(f".quad {name(i, 'i')}\n" for i in range(count)), f"-L{folder}", "-lacme")
    run = abibot(folder, "wheel", folder / "user.so", "--with", folder / "libacme.so")
    expect(sum("provided" in f for f in run.json["findings"]) == count // 100, f"{count // 100} explained symbols")
    return run


def layers(count: int, folder: Path) -> Run:
    def store(data: bytes, kind: str) -> dict[str, Any]:
        digest = "sha256:" + hashlib.sha256(data).hexdigest()
        blob(folder, digest).parent.mkdir(parents=True, exist_ok=True)
        blob(folder, digest).write_bytes(data)
        return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": digest, "size": len(data)}

    def layer(number: int) -> dict[str, Any]:
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
            tar.add("/lib/x86_64-linux-gnu/libc.so.6", "lib/x86_64-linux-gnu/libc.so.6")
            tar.add("/lib64/ld-linux-x86-64.so.2", "lib/x86_64-linux-gnu/ld-linux-x86-64.so.2")
            for i in range(200):
                tar.addfile(tarfile.TarInfo(f"opt/{number}/{i}"))
        return store(gzip.compress(archive.getvalue(), 1), "layer.v1.tar+gzip")

    config = store(json.dumps({"architecture": "amd64", "os": "linux", "config": {}}).encode(), "config.v1+json")
    manifest = {"schemaVersion": 2, "config": config, "layers": [layer(i) for i in range(count)]}
    (folder / "index.json").write_text(
        json.dumps({"manifests": [store(json.dumps(manifest).encode(), "manifest.v1+json")]})
    )
    return inventory(folder, folder)


def growth_rows(folder: Path) -> Iterator[Row]:
    for work, count in ((pins, 2_000), (targets, 100), (matrix_rows, 25), (symbols, 20_000), (layers, 12)):
        runs = []
        for size in (count, 10 * count):
            place = folder / f"{work.__name__}-{size}"
            place.mkdir()
            runs.append(work(size, place))
        yield Row(f"{10 * count:,} {work.__name__.replace('_', ' ')}", runs[1], f"abibot on {count:,}", runs[0])
