"""What the compiler and the linker do not check across abibot's own folders."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter

from support.program import ROOT

PRODUCT = [path for top in ("include", "analyzers", "bot") for path in sorted((ROOT / top).rglob("*.?pp"))]


def test_no_two_files_define_a_type_of_one_name():
    """The linker would silently keep the inline members of only one."""
    files = defaultdict(list)
    for path in PRODUCT:
        visible = re.sub(r'(?ms)^namespace \{.*?^\}  // namespace$|R"(\w*)\(.*?\)\1"', "", path.read_text())
        inner = "".join(re.findall(r"(?m)^namespace abibot::(\w+) \{", visible)[:1])
        for name in re.findall(r"(?m)^(?:struct|class|enum class) (\w+) (?:[:{]|final)", visible):
            files[inner, name].append(path.relative_to(ROOT))
    assert ("", "Report") in files
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}


def test_folders_include_one_way():
    uses = defaultdict(set)
    for path in PRODUCT:
        folder = str(path.parent.relative_to(ROOT))
        uses[folder] |= set(re.findall(r'#include "((?:analyzers|bot)/[\w/]+)/', path.read_text())) - {folder}
    assert [folder for folder, used in uses.items() if folder[:3] != "bot" and "bot/" in " ".join(used)] == []
    assert len(list(TopologicalSorter(uses).static_order())) > 20
