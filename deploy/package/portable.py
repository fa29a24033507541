"""Makes the archive and the wheel, which hold one tree that needs nothing of its host but glibc."""

import argparse
import platform
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dpkg import files_of, output_of
from libraries import OLDEST_GLIBC, bundle_libraries
from notices import compiled_in, write_notices
from wheel.wheelfile import WheelFile

MACHINE = platform.machine()
# What the Python Package Index takes without a special request.
WHEEL_LIMIT = 100_000_000
SUMMARY = "ABI review for pull requests that move version pins"


def bundle_headers(root: Path) -> set[str]:
    """Copies the C and C++ runtime's headers for both platforms, each to its own path below the root."""
    other = {"x86_64": "arm64", "aarch64": "amd64"}[MACHINE]
    runtime = ("libc6-dev", "libstdc++-12-dev", "linux-libc-dev")
    packages = {"libclang-common-19-dev", *runtime, *(f"{package}-{other}-cross" for package in runtime)}
    for file in files_of(packages):
        if "include" in file.parts:
            copy = root / file.relative_to("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    return packages


def make_tree(build: Path, tree: Path) -> None:
    output_of("cmake", "--install", build, "--strip", "--prefix", tree)
    # The analyzers as a C++ library need the system's development packages, so only the .deb has them.
    for folder in ("include", "lib/abibot", "lib/cmake"):
        shutil.rmtree(tree / folder)
    private = tree / "libexec/abibot"
    programs = [tree / "bin/abibot", *private.glob("abibot-*")]
    packages = bundle_libraries(programs, build / "libabibot-glibc.so", private / "lib")
    packages |= bundle_headers(private / "sysroot")
    write_notices(packages | compiled_in(build), tree / "share/doc/abibot/notices")


def write_archive(tree: Path, version: str, out: Path) -> Path:
    path = out / f"abibot-{version}-linux-{MACHINE}.tar.gz"
    neutral = ["--sort=name", "--owner=0", "--group=0", "--numeric-owner", "--mode=u=rwX,go=rX"]
    output_of("tar", "--create", "--gzip", "--file", path, *neutral, "--directory", tree.parent, tree.name)
    return path


def write_wheel(tree: Path, version: str, out: Path) -> Path:
    tag = "py3-none-manylinux_{}_{}_{}".format(*OLDEST_GLIBC, MACHINE)
    path = out / f"abibot-{version}-{tag}.whl"
    info = {
        "METADATA": f"Metadata-Version: 2.1\nName: abibot\nVersion: {version}\nSummary: {SUMMARY}\n",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: abibot\nRoot-Is-Purelib: false\nTag: {tag}\n",
        "entry_points.txt": "[console_scripts]\nabibot = abibot.__main__:main\n",
    }
    with WheelFile(str(path), "w") as wheel:
        for file in sorted(filter(Path.is_file, tree.rglob("*"))):
            wheel.write(str(file), f"abibot/{file.relative_to(tree)}")
        wheel.writestr("abibot/__init__.py", "")
        wheel.write(str(Path(__file__).with_name("launcher") / "__main__.py"), "abibot/__main__.py")
        for name, text in info.items():
            wheel.writestr(f"{wheel.dist_info_path}/{name}", text)
    if (size := path.stat().st_size) > WHEEL_LIMIT:
        raise SystemExit(f"{path} has {size:,} bytes, and may have {WHEEL_LIMIT:,}")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder in which the target `installable` is made")
    parser.add_argument("out", type=Path, help="the folder for the two files")
    options = parser.parse_args()
    version = output_of(options.build / "bin/abibot", "--version").split()[1]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        tree = Path(folder, f"abibot-{version}")
        make_tree(options.build, tree)
        for made in [pool.submit(write, tree, version, options.out) for write in (write_archive, write_wheel)]:
            print(made.result())


if __name__ == "__main__":
    main()
