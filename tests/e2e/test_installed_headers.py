"""`abibot headers` on installed packages, whose libraries and pkg-config or CMake files lie beside the headers."""

import pytest
from support.tools import output_of

HEADER = "int acme_run(void);\nint acme_old(void);\n"


def install(prefix, files, source=None, versions=None):
    for name, text in files.items():
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).write_text(text)
    if source:
        (prefix / "lib").mkdir(exist_ok=True)
        (prefix / "acme.c").write_text(source)
        (prefix / "acme.map").write_text(versions or "{ global: *; };")
        output_of(
            "gcc",
            "-shared",
            "-fPIC",
            f"-Wl,--version-script={prefix}/acme.map",
            prefix / "acme.c",
            "-o",
            prefix / "lib/libacme.so.1",
        )
    return prefix / "include"


def defining(*names):
    return "".join(f"int {name}(void) {{ return 0; }}\n" for name in names)


def breaks(abibot, old, new):
    report = abibot("headers", old, new, "--format", "json").json
    assert not report["unchecked"]
    return [(change["impact"], change["entity"]) for change in report["changes"] if change["impact"] != "compatible"]


def test_what_is_declared_but_no_longer_exported_breaks_a_binary(abibot, tmp_path):
    old = install(tmp_path / "old", {"include/acme.h": HEADER}, defining("acme_run", "acme_old"))
    new = install(tmp_path / "new", {"include/acme.h": HEADER}, defining("acme_run"))
    assert breaks(abibot, old, new) == [("binary", "acme_old")]


def test_what_was_never_exported_breaks_none(abibot, tmp_path):
    old = install(tmp_path / "old", {"include/acme.h": HEADER}, defining("acme_run"))
    new = install(tmp_path / "new", {"include/acme.h": "int acme_run(void);\n"}, defining("acme_run"))
    assert breaks(abibot, old, new) == [("source", "acme_old")]


def test_an_older_symbol_version_serves_old_programs(abibot, tmp_path):
    header = "struct job {{ {} long id; }};\nint acme_run(struct job *job);\n"
    old = install(tmp_path / "old", {"include/acme.h": header.format("")}, defining("acme_run"), "V1 { acme_run; };")
    source = defining("first", "second") + '__asm__(".symver first,acme_run@V1\\n.symver second,acme_run@@V2");\n'
    new = install(tmp_path / "new", {"include/acme.h": header.format("long owner;")}, source, "V1 {}; V2 {} V1;")
    assert breaks(abibot, old, new) == []


def test_a_broken_library_is_unchecked(abibot, tmp_path):
    old = install(tmp_path / "old", {"include/acme.h": HEADER}, defining("acme_run"))
    new = install(tmp_path / "new", {"include/acme.h": HEADER, "lib/libacme.so.1": "\x7fELF and no more"})
    report = abibot("headers", old, new, "--format", "json").json
    assert report["verdict"] == "incomplete"
    assert "libacme.so.1" in report["unchecked"][0]["reason"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "lib/pkgconfig/acme.pc",
            "prefix=/elsewhere\r\nlibdir=/elsewhere/lib\r\nCflags.private: -DSTATIC\r\n"
            "Cflags: -I${libdir}/acme \\\r\n -D BUILT\r\n",
        ),
        (
            "lib/cmake/acme/acme-targets.cmake",
            "add_library(acme SHARED IMPORTED)\nset_target_properties(acme PROPERTIES\n"
            '  INTERFACE_COMPILE_DEFINITIONS "BUILT;\\$<\\$<CONFIG:DEBUG>:A;STATIC;B>"\n'
            '  INTERFACE_INCLUDE_DIRECTORIES "${_IMPORT_PREFIX}/lib/acme"\n)\n'
            "add_library(only INTERFACE IMPORTED)\nset_target_properties(only PROPERTIES\n"
            '  INTERFACE_COMPILE_DEFINITIONS "STATIC"\n)\n',
        ),
    ],
)
def test_the_package_gives_macros_and_include_folders(abibot, tmp_path, name, text):
    header = "#include <settings.h>\n#if defined(BUILT) && !defined(STATIC)\nvoid acme_run(acme_id{});\n#endif\n"
    old, new = (
        install(
            tmp_path / side,
            {"include/acme.h": header.format(more), name: text, "lib/acme/settings.h": "typedef int acme_id;\n"},
        )
        for side, more in (("old", ""), ("new", ", int"))
    )
    assert breaks(abibot, old, new) == [("binary", "acme_run")]


def test_a_long_report_leads_with_its_causes(abibot, tmp_path):
    old = install(
        tmp_path / "old", {"include/acme.h": "".join(f"int f{n}(void);\n" for n in range(11)) + "#define A 1"}
    )
    new = install(tmp_path / "new", {"include/acme.h": "int g(void);\n"})
    for style in "text", "markdown":
        lines = [
            line.strip("- ").replace("`", "").replace("\\", "")
            for line in abibot("headers", old, new, "--format", style).out.splitlines()
            if line
        ]
        assert lines[1:3] == ["11 binary, function-removed: f0, f1 and 9 more", "1 source, macro-removed: A"]
