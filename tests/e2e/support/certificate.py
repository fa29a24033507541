"""A self-signed certificate."""

from pathlib import Path

import pytest

from support.tools import output_of, require_tool


@pytest.fixture
def certificate(tmp_path: Path) -> Path:
    """A folder with tls.crt and tls.key for 127.0.0.1, and for the addresses that stand for public hosts."""
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "tls.key"]
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1,IP:3000::1,IP:3000::2"]
    output_of(require_tool("openssl"), "req", "-x509", *key, *names, "-out", "tls.crt", cwd=tmp_path)
    return tmp_path
