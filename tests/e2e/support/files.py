"""Trees of files as mappings from names to contents."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

# A file's bytes or text, a symbolic link's target as a Path, or None for a file to remove.
Files = Mapping[str, bytes | str | Path | None]


def write_files(root: Path, files: Files) -> None:
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        elif isinstance(content, Path):
            path.symlink_to(content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)


def files_in(folder: Path) -> dict[str, str]:
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def zipped(files: Mapping[str, bytes | str]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_programs(folder: Path, scripts: Files) -> None:
    write_files(folder, scripts)
    for name in scripts:
        (folder / name).chmod(0o755)
