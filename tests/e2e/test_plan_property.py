"""Plans for seeded broken projects, applied with `--fix` and then installed and imported with the real pip or uv."""

import itertools
import random
import shutil

import pytest
from support import acme
from support.files import write_files
from support.installers import imports, installed_in, seeds

ABIS = ["old", "new"]
EXTENSIONS = ["kernels", "vision"]


def fill_index(chance, index):
    """Gives each project's releases. Some extensions were built for an ABI that no release of acme has."""
    releases = {name: [f"{n}.0" for n in range(1, chance.randint(3, 5))] for name in ["acme", *EXTENSIONS, "server"]}
    ranges = [f"acme{sign}{version}" for sign in ("==", ">=", "<=") for version in releases["acme"]]
    for name, versions in releases.items():
        turn = chance.randint(0, len(versions))
        for rank, version in enumerate(versions):
            abi = ABIS[rank >= turn]
            if name == "acme":
                index.add(name, version, acme.provider(abi, version))
            elif name == "server":
                index.add(name, version, {}, [chance.choice(ranges)], "py3-none-any")
            else:
                requires = chance.choice(["acme", "acme", chance.choice(ranges)])
                index.add(name, version, acme.extension(name, abi, version), [requires])
    return releases


class Project:
    """Each of `names` is pinned exactly, in a place of its own kind."""

    def __init__(self, chance, installers, folder, index, scratch):
        self.installers, self.folder, self.index, self.scratch = installers, folder, index, scratch
        self.prefix = folder.with_name("venv")
        self.names = ["acme", "kernels", *chance.sample(["vision", "server"], chance.randint(0, 2))]
        self.places = {name: chance.choice(["line", "argument", "list", "sourced"]) for name in self.names}
        self.tool = chance.choice(["pip", "uv pip", "uv pip"])
        self.split = chance.randint(1, len(self.names))

    def files(self, pins):
        files, arguments, words, sources = {}, [], {}, ""
        for name, version in pins.items():
            variable = name.upper() + "_VERSION"
            words[name] = f"{name}==${variable}"
            if self.places[name] == "line":
                words[name] = f"{name}=={version}"
            elif self.places[name] == "argument":
                arguments.append(f"ARG {variable}={version}")
            elif self.places[name] == "list":
                files[f"{name}.txt"], words[name] = f"# Held.\r\n{name} == {version}  # why\r\n", f"-r {name}.txt"
            else:
                files[f"{name}.env"] = f"export {variable}='{version}'\n"
                sources += f". ./{name}.env && "
        lines = [f"FROM {self.installers.image('plain')}", f"WORKDIR {self.folder}", "COPY . .", *arguments]
        lines += [f"RUN python3 -m venv {self.prefix}", f"ENV VIRTUAL_ENV={self.prefix}"]
        lines += [f"ENV PATH={self.prefix}/bin:$PATH"]
        for group in (self.names[: self.split], self.names[self.split :]):
            if wanted := " ".join(words[name] for name in group if name in pins):
                lines.append(f"RUN {sources}{self.tool} install {wanted}")
        return files | {"Dockerfile": "".join(line + "\n" for line in lines)}

    def works(self, pins=None):
        """With these pins, or as the files stand."""
        write_files(self.folder, self.files(pins) if pins else {})
        shutil.rmtree(self.prefix, ignore_errors=True)
        if self.installers.build((self.folder / "Dockerfile").read_text(), self.index.url, self.scratch):
            return False
        return all(imports(self.prefix, name) for name in EXTENSIONS if name in installed_in(self.prefix))


@pytest.mark.parametrize("seed", seeds(16))
def test_a_plan_works_and_exists_whenever_some_releases_do(seed, tmp_path, installers, wheel_project, python_index):
    chance = random.Random(seed)
    releases = fill_index(chance, python_index)
    repository = wheel_project.repository
    project = Project(chance, installers, repository.path, python_index, tmp_path / "real")
    choices = [
        dict(zip(project.names, each, strict=True)) for each in itertools.product(*map(releases.get, project.names))
    ]
    chance.shuffle(choices)
    broken = next((pins for pins in choices[:6] if not project.works(pins)), None)
    pins = broken or choices[0]

    # Half of the seeds are a pull request that adds the extension, so that no revert mends it.
    command = ["check"]
    if seed % 2:
        repository.commit(
            {"README.md": "", "Dockerfile": project.files({"acme": pins["acme"]})["Dockerfile"]}
            | {name: text for name, text in project.files(pins).items() if name != "Dockerfile"}
        )
        command = ["review", "--base", "HEAD~"]
    repository.commit(project.files(pins))
    wheel_project.settings["allow_hosts"] = [installers.host]
    report = wheel_project.run(*command, "--repo", repository.path, "--fix", "--format", "json").json
    print(project.files(pins), report["summary"], report.get("plan"), sep="\n")
    assert (report["verdict"] == "error") == (broken is not None)

    plan = report.get("plan", {})
    if plan.get("patch") and not plan.get("remain"):
        assert project.works()
        for path in repository.path.glob("*.txt"):
            assert path.read_bytes().startswith(b"# Held.\r\n") and path.read_bytes().endswith(b"  # why\r\n")
    elif broken:
        project.tool = "uv pip"
        assert [pins for pins in choices if project.works(pins)] == []
