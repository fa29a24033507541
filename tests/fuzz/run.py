"""Runs each fuzzer for a while, from seeds of every format. Corpora and findings stay in the build folder."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.program import ROOT

HERE = Path(__file__).parent
BINARY_SEEDS = """
    g++ -shared -fPIC -Os -s -Iexample/sdk/1.4.0/include example/sdk/1.4.0/rust/wrapper.cpp \
        -Wl,-z,noseparate-code,-rpath,'$ORIGIN',-soname,libseed.so -o libseed.so
    echo 'int seed;' | gcc -shared -s -x c - -Wl,-z,separate-code,-z,norelro -o libseparate.so
    mkdir -p tree/seed tree/seed-1.0.dist-info
    cp libseed.so tree/seed/
    printf 'Metadata-Version: 2.1\\nName: seed\\nVersion: 1.0\\nRequires-Dist: other>=1; extra == "a"\\n' |
        tee METADATA > tree/seed-1.0.dist-info/METADATA
    (cd tree && zip -qr ../seed.whl . && tar -cf ../seed.tar . && tar -czf ../seed.tar.gz .)
    nm -D --format=just-symbols libseed.so | split -l 1 - symbol-
    head -c 16384 /etc/ld.so.cache > ld.so.cache
    rm -r tree
"""


def make_seeds(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ROOT / "tests/example", folder / "example")
    subprocess.run(["bash", "-ec", BINARY_SEEDS], cwd=folder, check=True)


def main(build: str, seconds: str = "60", *names: str) -> int:
    work = Path(build, "fuzz").resolve()
    make_seeds(work / "seeds")

    def fuzz(name: str) -> bool:
        (work / name).mkdir(exist_ok=True)
        limits = [f"-max_total_time={seconds}", "-timeout=30", "-max_len=16384", f"-artifact_prefix={work}/{name}-"]
        command = [f"{build}/bin/abibot-fuzz", *limits, str(work / name), str(work / "seeds"), str(HERE / "seeds")]
        done = subprocess.run(command, env=os.environ | {"ABIBOT_FUZZ": name}, capture_output=True, errors="replace")
        lines = done.stderr.splitlines()
        print(f"{name}:", "\n".join(lines[-60:]) if done.returncode else lines[-1], flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(fuzz, names or sorted(path.stem for path in (HERE / "entries").glob("*.cpp"))))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
