"""What abibot says that a Dockerfile installs, and whether that loads, against the real pip, uv and Python."""

import random

import pytest
from support.files import write_files
from support.generated_project import GeneratedProject, fill_indexes
from support.installers import PYTHON, imports, installed_in, seeds
from support.python_index import Index


def generate(seed, tmp_path, installers, folder, main, other):
    chance = random.Random(seed)
    fill_indexes(chance, main, other)
    while True:
        image = installers.image("constrained" if chance.random() < 0.15 else "plain")
        project = GeneratedProject(chance, folder, image, main, other)
        project.generate()
        if "pyproject.toml" not in project.files:
            return project
        write_files(tmp_path / "lock", {"pyproject.toml": project.files["pyproject.toml"]})
        if not installers.build(f"WORKDIR {tmp_path}/lock\nRUN uv lock --python {PYTHON}", main.url, tmp_path / "real"):
            project.files["uv.lock"] = (tmp_path / "lock/uv.lock").read_text()
            return project


@pytest.mark.parametrize("seed", seeds(30))
def test_installs_and_verdict_are_those_of_the_real_tools(
    seed, tmp_path, installers, wheel_project, python_index, http_server
):
    other = Index(tmp_path / "other", http_server)
    repository = wheel_project.repository
    project = generate(seed, tmp_path, installers, repository.path, python_index, other)
    repository.commit(project.files)
    print(*(f"--- {name}\n{text}" for name, text in project.files.items() if name != "uv.lock"), sep="")
    for index in (python_index, other):
        print(index.url, *(name.split("-py3")[0] for name in index.entries))

    wheel_project.settings["allow_hosts"] = [installers.host, other.server.host]
    report = wheel_project.run("check", "--repo", repository.path, "--target", "Dockerfile", "--format", "json").json
    errors = {finding["rule"] for finding in report["findings"] if finding["severity"] == "error"}
    print(report["summary"], report["unchecked"])
    if failure := installers.build(project.files["Dockerfile"], python_index.url, tmp_path / "real"):
        assert "unresolvable" in errors, failure
        return

    real = {prefix: installed_in(prefix) for prefix in project.prefixes}
    said = {prefix: {} for prefix in project.prefixes}
    for each in report["installs"]:
        if each.get("prefix") != "/usr":
            said[tmp_path / each.get("prefix", "venv")][each["name"]] = each["version"]
    assert said == real
    loads = all(imports(prefix, "kernels") for prefix in real if "kernels" in real[prefix])
    # To compare layouts abibot needs the release that an extension asks for, which a seed may leave out.
    unchecked = [item for item in report["unchecked"] if not item["what"].startswith("type layouts")]
    assert (bool(errors), unchecked) == (not loads, [])
