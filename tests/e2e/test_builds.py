"""Reviews of what only a build's files say: crates without an SDK, compiled refs, and lines that no target has."""

import pytest

COMPILED = "FROM scratch\nARG TOOL=@V@\nRUN git clone -b $TOOL https://git.example/lab/tool.git && pip install ./tool\n"


def review(abibot, repository, path, text):
    base, head = (repository.commit({path: text.replace("@V@", version)}) for version in ("0.14.0", "0.15.0"))
    return abibot("review", "--repo", repository.path, "--base", base, "--head", head, "--offline", "--format=json")


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [("Cargo.toml", '[package]\nname = "a"\n[dependencies]\ntch = "@V@"\n', "tch"), ("Dockerfile", COMPILED, "tool")],
)
def test_a_move_that_cannot_be_checked_is_in_the_table(abibot, repository, path, text, name):
    report = review(abibot, repository, path, text).json
    assert report["verdict"] == "incomplete"
    assert [(pin["target"], pin["name"]) for pin in report["pins"]] == [(path, name)]


def test_a_ref_whose_build_folder_is_copied_out_of_its_stage_is_unchecked(abibot, repository):
    text = "FROM scratch AS a\nRUN git clone -b @V@ https://git.example/tool && cd tool && python setup.py install\n"
    report = review(abibot, repository, "Dockerfile", text + "FROM scratch\nCOPY --from=a /tool/build/lib /app\n").json
    assert any("tool@0.15.0" in item["what"] for item in report["unchecked"])


def test_a_native_line_outside_every_target_is_unchecked(abibot, repository):
    report = review(abibot, repository, "install.sh", "pip install torch==@V@\n").json
    assert [item["what"] for item in report["unchecked"]] == ["install.sh:1"]
