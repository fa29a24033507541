"""Wheel pins in requirements files, pyproject.toml and uv.lock."""

INDEX = "https://index.example/cu130"
WHEEL = "https://files.example/Fast_Kernel-1.0-cp312-abi3-linux_x86_64.whl#sha256=00"


def project(body: str, name: str = "app") -> str:
    return f'[project]\nname = "{name}"\n{body}\n'


def uv_lock(**versions: str) -> str:
    entry = '[[package]]\nname = "{}"\nversion = "{}"\nsource = {{ registry = "https://pypi.org/simple" }}\n'
    own = '[[package]]\nname = "app"\nversion = "1"\nsource = { editable = "." }\n'
    return "".join(entry.format(*item) for item in versions.items()) + own


def test_a_requirements_file_with_all_that_pip_allows(read_pins):
    reading = read_pins(
        {
            "deploy/requirements.txt": f"""--index-url {INDEX}
-f https://links.example/  # a comment
-r ../shared/base.pip
--constraint=constraints.txt
Acme[cu13] == 1.0 ; python_version >= "3.10" \\
    --hash=sha256:AA --hash sha256:bb
{WHEEL}
plugin @ git+https://git.example/plugin@main
-e .
./local
private==${{VERSION}}
""",
            "deploy/constraints.txt": "numpy<2\n",
            "shared/base.pip": "--extra-index-url https://more.example\n-r base.pip\nmsgpack\n",
        }
    )
    name = "deploy/requirements.txt"
    assert (list(reading.targets), reading.problems) == ([name], [])
    assert reading.of(name) == [
        f"plugin {name}:8",
        f"acme == 1.0 {name}:5",
        f"fast-kernel {name}:7",
        "msgpack shared/base.pip:3",
        "numpy <2 deploy/constraints.txt:1 constraint",
    ]
    assert reading.targets[name]["cuda"] == "13.0"
    acme = reading.named("acme", name)
    assert acme["marker"] == 'python_version >= "3.10"'
    assert (acme["index_url"], acme["extra_index_urls"]) == (INDEX, ["https://more.example"])
    assert acme["find_links"] == ["https://links.example/"]
    assert reading.named("acme")["hashes"] == ["sha256:aa", "sha256:bb"]
    assert reading.named("fast-kernel")["url"] == WHEEL


def test_a_bad_line_is_named_and_costs_only_itself(read_pins):
    lines = ["acme=1.0", "-r missing.txt", "-r https://host.example/r.txt", "--index-ulr x", "-r /etc/hosts", "good==1"]
    reading = read_pins({"requirements.txt": "\n".join(lines)})
    assert (reading.status, reading.of()) == (3, ["good ==1 requirements.txt:6"])
    assert reading.problems == [
        "requirements.txt:1: `acme=1.0` is no requirement: `=1.0` is no version specifier: "
        "it must start with ==, !=, <, <=, >, >= or ~=",
        "requirements.txt:2: `missing.txt` is included, but is no file of the repository",
        "requirements.txt:3: `https://host.example/r.txt` is included by its URL, "
        "and only files of the repository are read",
        "requirements.txt:4: `--index-ulr` is no option of a requirements file",
        "requirements.txt:5: `/etc/hosts` is included, but is no file of the repository",
    ]


def test_requirements_that_exclude_each_other_unless_markers_part_them(read_pins):
    split = 'numpy<2; python_version < "3.10"\nnumpy>=2; python_version >= "3.10"\n'
    reading = read_pins({"requirements.txt": f"-c c.txt\nacme==2.0\n{split}", "c.txt": "acme<2\n"})
    assert reading.mismatches == ["`acme ==2.0` and `<2` cannot both hold"]
    assert reading.json["findings"][0]["targets"] == ["requirements.txt"]


def test_a_project_has_a_target_for_each_extra_that_names_a_device(read_pins):
    text = project(
        f"""requires-python = ">=3.13"
dependencies = ["msgpack>=1", "sibling"]
[project.optional-dependencies]
cu12 = ["acme[cu12]==1.0"]
cu13 = ["acme[cu13]==1.0", "kernel", "app[fast]"]
fast = ["uvloop"]
[build-system]
requires = ["maturin<2"]
[tool.mypy]
modules = ["acme"]
[tool.uv.sources]
kernel = {{ index = "own" }}
[[tool.uv.index]]
name = "own"
url = "{INDEX}"
explicit = true"""
    )
    name = "app/pyproject.toml"
    reading = read_pins({name: text, "sibling/pyproject.toml": project("", "sibling")})
    assert {key: [line.split()[0] for line in reading.of(key)] for key in reading.targets} == {
        name: ["msgpack", "sibling", "uvloop"],
        f"{name}[cu12]": ["msgpack", "sibling", "acme"],
        f"{name}[cu13]": ["msgpack", "sibling", "acme", "kernel", "uvloop"],
    }
    assert [reading.targets[f"{name}[cu12]"][key] for key in ("cuda", "python")] == ["12", "3.13"]
    assert reading.named("kernel", f"{name}[cu13]")["index_url"] == INDEX
    assert f"maturin <2 {name}:10" in reading.of()


def test_a_lock_entry_counts_only_while_it_meets_the_project(read_pins):
    files = {"pyproject.toml": project('dependencies = ["acme>=1"]'), "uv.lock": uv_lock(acme="1.2", helper="3")}
    reading = read_pins(files)
    assert reading.of("pyproject.toml") == [
        "acme >=1 pyproject.toml:3",
        "acme 1.2 uv.lock:3 lock",
        "helper 3 uv.lock:7 lock",
    ]
    assert reading.mismatches == []

    reading = read_pins({"pyproject.toml": project('dependencies = ["acme>=2"]')})
    assert reading.of("pyproject.toml") == ["acme >=2 pyproject.toml:3", "helper 3 uv.lock:7 lock"]
    assert reading.mismatches == ["`uv.lock` does not match `acme >=2`"]
    assert reading.json["findings"][0]["fix"] == "Run `uv lock` and commit `uv.lock`."


def test_an_override_is_no_mismatch(read_pins):
    text = project('dependencies = ["acme==1"]\n[tool.uv]\noverride-dependencies = ["acme==2"]')
    reading = read_pins({"pyproject.toml": text, "uv.lock": uv_lock(acme="2")})
    assert reading.of("pyproject.toml") == [
        "acme ==1 pyproject.toml:3",
        "acme 2 uv.lock:3 lock",
        "acme ==2 pyproject.toml:5 patch",
    ]
    assert reading.mismatches == []


def test_a_long_string_may_go_on_with_an_accented_letter(read_pins):
    text = project('description = """an \\\n  étude"""\ndependencies = ["acme==1"]')
    assert read_pins({"pyproject.toml": text}).of() == ["acme ==1 pyproject.toml:5"]
