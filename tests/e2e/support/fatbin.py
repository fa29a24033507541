"""CUDA fat binaries without any code, as assembler source."""

import struct

KINDS = {"compute": 1, "sm": 2}
SUFFIXES = {"": 0, "a": 0x100000, "f": 0x200000}


def fat_binary(entries: str) -> bytes:
    """`entries` are such as `sm_90a compute_80:88`, where 88 is the version of PTX."""
    body = b""
    for entry in entries.split():
        name, _, ptx = entry.partition(":")
        kind, gpu = name.split("_")
        number = gpu.rstrip("af")
        major, minor = divmod(int(ptx or 0), 10)
        flags = SUFFIXES[gpu.removeprefix(number)]
        body += struct.pack("<HHIQIIHHIQQ16x", KINDS[kind], 257, 64, 0, 0, 0, minor, major, int(number), 0, flags)
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body


def gpu_code(*fat_binaries: str) -> str:
    data = b"".join(map(fat_binary, fat_binaries))
    return f'.section .note.GNU-stack,""\n.section .nv_fatbin,"a"\n.byte {",".join(map(str, data))}\n'
