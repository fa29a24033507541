"""The wheel's `abibot` command, which hands the process over to the program beside this file."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "abibot")
    os.execv(program, ["abibot", *sys.argv[1:]])


if __name__ == "__main__":
    main()
