"""Python projects that pip and uv build from source, with a backend of their own, so that building needs no index."""

import io
import json
import tarfile
from collections.abc import Iterable, Mapping
from pathlib import Path

BACKEND = """
import pathlib, tomllib, zipfile

def build_wheel(folder, config_settings=None, metadata_directory=None):
    project = tomllib.loads(pathlib.Path("pyproject.toml").read_text())["project"]
    stem = "{name}-{version}".format(**project)
    lines = ["Metadata-Version: 2.1", "Name: " + project["name"], "Version: " + project["version"]]
    lines += ["Requires-Dist: " + each for each in project["dependencies"]]
    with zipfile.ZipFile(f"{folder}/{stem}-py3-none-any.whl", "w") as wheel:
        for path in pathlib.Path("src").glob("**/*.*"):
            wheel.write(path, path.relative_to("src"))
        wheel.writestr(stem + ".dist-info/METADATA", "\\n".join(lines) + "\\n")
        wheel.writestr(stem + ".dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr(stem + ".dist-info/RECORD", "")
    return stem + "-py3-none-any.whl"
"""


def source_project(name: str, version: str, requires: Iterable[str] = ()) -> dict[str, str]:
    """The files of a project whose wheel holds all that is put under `src`."""
    manifest = f'[project]\nname = "{name}"\nversion = "{version}"\ndependencies = {json.dumps(list(requires))}\n'
    manifest += '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    return {"pyproject.toml": manifest, "backend.py": BACKEND}


def source_archive(folder: Path, name: str, version: str, package: Mapping[str, bytes]) -> Path:
    files = {member: text.encode() for member, text in source_project(name, version).items()}
    files |= {f"src/{member}": content for member, content in package.items()}
    path = folder / f"{name}-{version}.tar.gz"
    with tarfile.open(path, "w:gz") as archive:
        for member, content in files.items():
            entry = tarfile.TarInfo(f"{name}-{version}/{member}")
            entry.size, entry.mtime = len(content), 1_700_000_000
            archive.addfile(entry, io.BytesIO(content))
    return path
