"""Measures abibot beside its peers on the same work, checks the answers, and prints a Markdown table.

Work that needs a real repository or binary runs only if its path is given.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from growth import growth_rows
from images import image_rows
from measure import HEAD, Row
from network import latency_rows, sharing_rows
from real_packages import environment_rows, torch_rows
from receiver import ReceiverFigures, receiver_rows
from repositories import repository_rows
from sdk import header_rows, quiet_rows, review_rows
from wheels import folder_rows, wheel_rows


def arguments() -> argparse.Namespace:
    def path(text: str) -> Path:
        return Path(text).resolve(strict=True)

    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--nixl", type=path, help="a git repository of ai-dynamo/nixl")
    parser.add_argument("--dynamo", type=path, help="a git repository of ai-dynamo/dynamo")
    parser.add_argument("--pull", metavar="REV", help="its pull request 9283, as one commit")
    parser.add_argument("--vllm", type=path, help="a git repository of vllm-project/vllm")
    parser.add_argument("--sglang", type=path, help="a git repository of sgl-project/sglang")
    parser.add_argument("--extension", type=path, help="a torchvision module that misses a symbol on --torch")
    parser.add_argument("--torch", type=path, help="the folder of torch's libraries")
    parser.add_argument("--torch-wheel", type=path, help="the same torch as a wheel")
    parser.add_argument(
        "--wheels", type=path, help="two releases of torch, the older's torchvision, and what they need"
    )
    parser.add_argument("--env", type=path, help="a sound Python environment with many extension modules")
    parser.add_argument("--image", type=path, help="an OCI layout with gzip layers")
    parser.add_argument("--only", nargs="+", metavar="WORK", help="such as header, review, growth or receiver")
    return parser.parse_args()


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    given = arguments()
    works: list[tuple[Callable[..., Iterator[Row | ReceiverFigures]], list[str]]] = [
        (header_rows, ["nixl"]),
        (folder_rows, ["extension", "torch"]),
        (wheel_rows, ["extension", "torch", "torch_wheel"]),
        (image_rows, ["image"]),
        (review_rows, ["nixl", "dynamo", "pull"]),
        (quiet_rows, ["dynamo", "pull"]),
        (repository_rows, ["vllm", "sglang"]),
        (receiver_rows, []),
        (growth_rows, []),
        (latency_rows, []),
        (sharing_rows, []),
        (torch_rows, ["wheels"]),
        (environment_rows, ["env"]),
    ]
    print_row(HEAD)
    print_row(["---"] * len(HEAD))
    skipped = []
    for rows, needs in works:
        name = rows.__name__.removesuffix("_rows")
        if given.only and name not in given.only:
            continue
        if absent := ["--" + need.replace("_", "-") for need in needs if getattr(given, need) is None]:
            skipped.append(f"Not measured: {name}, which needs {' and '.join(absent)}.")
            continue
        with tempfile.TemporaryDirectory() as folder:
            for row in rows(*(getattr(given, need) for need in needs), Path(folder)):
                print_row(row.cells())
    print("", *skipped, sep="\n")


if __name__ == "__main__":
    main()
