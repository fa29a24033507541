"""A Cargo registry in a folder, and the manifests and lock files of projects that use it."""

import gzip
import hashlib
import io
import json
import tarfile
from collections.abc import Mapping
from pathlib import Path


def tarred(files: Mapping[str, bytes | str]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return gzip.compress(buffer.getvalue(), compresslevel=1)


def manifest(name: str, rest: str = "", version: str = "0.1.0") -> str:
    """`rest` goes on in the `[package]` table."""
    return f'[package]\nname = "{name}"\nversion = "{version}"\n{rest}\n'


def lock_file(packages: Mapping[str, list[str]]) -> str:
    """From `NAME VERSION` to the dependencies. A name without a version is the project's own."""
    text = "version = 4\n"
    for package, dependencies in packages.items():
        name, _, version = package.partition(" ")
        text += f'\n[[package]]\nname = "{name}"\nversion = "{version or "0.1.0"}"\n'
        text += 'source = "registry+https://github.com/rust-lang/crates.io-index"\n' if version else ""
        text += f"dependencies = {json.dumps(dependencies)}\n"
    return text


class CrateFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir()
        (folder / "config.json").write_text(json.dumps({"dl": f"{folder}/{{crate}}-{{version}}.crate"}))

    def publish(self, name: str, version: str, files: Mapping[str, bytes | str], rest: str = "") -> None:
        """`rest` is that of its manifest, unless the files have one."""
        whole = dict(files)
        whole.setdefault("Cargo.toml", manifest(name, rest, version))
        archive = tarred({f"{name}-{version}/{path}": content for path, content in whole.items()})
        (self.folder / f"{name}-{version}.crate").write_bytes(archive)
        index = self.folder / (f"3/{name[0]}" if len(name) == 3 else f"{name[:2]}/{name[2:4]}") / name
        index.parent.mkdir(parents=True, exist_ok=True)
        with index.open("a") as lines:
            lines.write(
                json.dumps({"name": name, "vers": version, "cksum": hashlib.sha256(archive).hexdigest()}) + "\n"
            )
