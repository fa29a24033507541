"""What abibot says that a Dockerfile installs, and whether that loads, against the real pip, uv and Python."""

import random

import pytest
from support.files import write_files
from support.generated_project import BACKEND, SOURCE_RELEASE, GeneratedProject, fill_indexes
from support.index_habits import fail_once, serve_as_torch_backend, store_on_s3
from support.installers import PYTHON, imports, installed_in, seeds
from support.python_index import Index


def generate(chance, tmp_path, installers, folder, main, other):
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
    chance = random.Random(seed)
    other, backend = (Index(tmp_path / name, http_server) for name in ("other", "backend"))
    fill_indexes(chance, python_index, other, backend)
    store_on_s3(other)
    wheel_project.env = serve_as_torch_backend(backend, BACKEND)
    repository = wheel_project.repository
    project = generate(chance, tmp_path, installers, repository.path, python_index, other)
    if chance.random() < 0.1:
        fail_once(python_index)
    repository.commit(project.files)
    print(
        *(f"--- {name}\n{text}" for name, text in project.files.items() if not name.endswith((".lock", ".py"))), sep=""
    )
    for index in (python_index, other, backend):
        print(index.url, *(name.split("-py3")[0] for name in index.entries))

    wheel_project.settings["allow_hosts"] = [installers.host, other.server.host]
    report = wheel_project.run("check", "--repo", repository.path, "--target", "Dockerfile", "--format", "json").json
    errors = {finding["rule"] for finding in report["findings"] if finding["severity"] == "error"}
    print(report["summary"], report["unchecked"])
    if failure := installers.build(
        project.files["Dockerfile"], python_index.url, tmp_path / "real", **wheel_project.env
    ):
        assert "unresolvable" in errors, failure
        return

    real = {prefix: installed_in(prefix) for prefix in project.prefixes}
    for versions in real.values():
        # abibot gives no version for a folder of the repository, since the build decides it.
        versions.update({name: None for name in versions if name.startswith("local")})
    said = {prefix: {} for prefix in project.prefixes}
    for each in report["installs"]:
        if each.get("prefix") != "/usr":
            said[tmp_path / each.get("prefix", "venv")][each["name"]] = each["version"]
    assert said == real
    loads = all(imports(prefix, "kernels") for prefix in real if "kernels" in real[prefix])
    # To compare layouts abibot needs the release that an extension asks for, which a seed may leave out.
    unchecked = [item for item in report["unchecked"] if not item["what"].startswith("type layouts")]
    if any(versions.get("acme") == SOURCE_RELEASE for versions in real.values()):
        assert {item["kind"] for item in unchecked} == {"opaque"}
        assert not (errors and loads)
    else:
        assert (bool(errors), unchecked) == (not loads, [])
