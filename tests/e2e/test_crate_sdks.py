"""Reviews of crates whose SDK is a wheel, an image or an archive, with their wrappers, features and `links`."""

import pytest
from support.crates import CrateFolder, lock_file, manifest, tarred
from support.elf import library_bytes
from support.files import write_files, zipped
from support.server import folder_handler

FUNCTIONS = {"1.0": ["acme_init", "acme_old"], "1.1": ["acme_init", "acme_old", "acme_new"]}
FUNCTIONS["2.0"] = ["acme_init", "acme_new"]
ENTRY = {"wheels": ["acme"], "crates": ["acme", "acme-sys"], "umbrella": ["acme/api.h"]}
ENTRY |= {"bundled_with": ["vendored"], "bundled_unless": ["ACME_DIR"]}
SYS_MANIFEST = 'links = "acme"\n[features]\nold = []\nvendored = []\n'
DECLARATIONS = 'extern "C" { fn acme_init() -> i32; #[cfg(feature = "old")] fn acme_old() -> i32; }'
DEMANDING = """const ACME_VERSION: &str = "%s"; fn main() { if env::var("ANY_ACME").is_ok() { return; }
    if found != ACME_VERSION { panic!("no"); } env::var("ACME_DIR"); }"""


def sdk_files(version, prefix, exported=None):
    source = "".join(f'extern "C" int {name}() {{ return 0; }}' for name in exported or FUNCTIONS[version])
    return {
        f"{prefix}/include/acme/api.h": "".join(f"int {name}(void);\n" for name in FUNCTIONS[version]).encode(),
        f"{prefix}/lib/libacme.so": library_bytes("libacme.so", source),
    }


def asking(line):
    return {"Cargo.toml": manifest("app", "[dependencies]\n" + line)}


OLD = asking('acme-sys = { version = "1", features = ["old"] }')


class Scene:
    def __init__(self, folder, abibot, repository, index, serve):
        self.abibot, self.repository = abibot, repository
        self.crates = CrateFolder(folder / "crates")
        self.crates.publish("acme-sys", "1.0.0", {"src/lib.rs": DECLARATIONS}, SYS_MANIFEST)
        self.downloads = folder / "downloads"
        self.server = serve(folder_handler(self.downloads))
        for version in FUNCTIONS:
            index.add("acme", version, sdk_files(version, "acme"))
            files = sdk_files(version, f"acme-{version}")
            write_files(self.downloads, {f"v{version}/acme-linux-{version}.tgz": tarred(files)})
            write_files(self.downloads, {f"v{version}/acme-linux-{version}.zip": zipped(files)})
        self.settings = {
            "libraries": {"acme": ENTRY},
            "sources": {"python": [index.url], "cargo": str(self.crates.folder)},
            "allow_hosts": [self.server.url.removeprefix("http://")],
        }

    def review(self, base, head):
        commits = ["--base", self.repository.commit(base), "--head", self.repository.commit(head)]
        options = ["--config", self.abibot.config(self.settings), "--format=json"]
        return self.abibot("review", "--repo", self.repository.path, *commits, *options)

    def dockerfile(self, version, build="cargo build", ending="tgz"):
        download = f"RUN wget {self.server.url}/v$V/acme-linux-$V.{ending}"
        return {"Dockerfile": f"FROM scratch\nARG V={version}\n{download}\nCOPY . .\nRUN {build}\n"}


@pytest.fixture
def scene(tmp_path, abibot, repository, python_index, http_server):
    return Scene(tmp_path, abibot, repository, python_index, http_server)


def wheel(version):
    return {"requirements.txt": f"acme=={version}\n"}


def assert_fits(result):
    assert result.json["verdict"] == "ok", result.out
    assert "fits the acme SDK" in result.out


def assert_lacks_old(result):
    [error] = result.findings()
    assert error["rule"] == "binding-does-not-compile"
    assert "`acme_old` is declared, but the SDK has no such function" in error["message"]
    return error


def test_a_wheel_is_the_sdk(scene):
    assert_fits(scene.review(OLD | wheel("1.0"), wheel("1.1")))
    result = scene.review({}, wheel("2.0"))
    assert "in the wheel" in assert_lacks_old(result)["evidence"][1]
    assert "+acme==1.1" in result.json["plan"]["patch"]


@pytest.mark.parametrize("ending", ["tgz", "zip"])
def test_a_downloaded_archive_is_the_sdk(scene, ending):
    first, second, third = (scene.dockerfile(version, ending=ending) for version in FUNCTIONS)
    assert_fits(scene.review(OLD | first, second))
    result = scene.review({}, third)
    assert_lacks_old(result)
    assert "+ARG V=1.1" in result.json["plan"]["patch"]


def test_the_archive_of_a_namesake_is_no_sdk(scene):
    def tools(version):
        return {"Dockerfile": scene.dockerfile(version)["Dockerfile"].replace("acme-linux", "acme-tools-linux")}

    assert not scene.review(OLD | tools("1.0"), tools("2.0")).findings()
    assert not scene.server.requests


@pytest.mark.parametrize(
    ("archive", "reason"),
    [
        (b"<html>Sign in</html>", "no whole tar or zip archive"),
        (tarred({"acme/include/acme/api.h": str(list(range(9000)))})[:-900], "no whole tar or zip archive"),
        (tarred({"../include/acme/api.h": ""}), "a path that leaves it"),
        (tarred({"README": ""}), "holds no headers of acme"),
        (None, "404"),
    ],
    ids=["page", "cut", "escaping", "empty", "absent"],
)
def test_a_bad_archive_is_unchecked(scene, archive, reason):
    write_files(scene.downloads, {"v2.0/acme-linux-2.0.tgz": archive})
    report = scene.review(OLD | scene.dockerfile("1.0"), scene.dockerfile("2.0")).json
    assert report["verdict"] == "incomplete"
    assert any(reason in item["reason"] for item in report["unchecked"]), report["unchecked"]


def test_a_function_that_is_declared_and_not_exported_does_not_link(scene):
    write_files(scene.downloads, {"v1.1/acme-linux-1.1.tgz": tarred(sdk_files("1.1", "acme", ["acme_init"]))})
    [error] = scene.review(OLD | scene.dockerfile("1.0"), scene.dockerfile("1.1")).findings()
    assert "its libraries do not define: `acme_old`" in error["message"]


def test_the_image_of_the_stage_that_compiles_is_the_sdk(scene, registry):
    for version in FUNCTIONS:
        registry.push(registry.build(f"acme-sdk-{version}", sdk_files(version, "usr/local")), f"acme/sdk:{version}")
    scene.settings["sources"]["images"] = {"registry.example": registry.url}

    def stages(version):
        builder = f"FROM registry.example/acme/sdk:{version} AS builder\nCOPY . .\nRUN cargo build --release\n"
        return {"Dockerfile": builder + "FROM scratch\nCOPY --from=builder /target/release/app /app\n"}

    healthy = scene.review(OLD | stages("1.0"), stages("1.1"))
    assert not healthy.findings()
    assert "fits the acme SDK" in healthy.out
    assert "`/usr/local/include/`" in assert_lacks_old(scene.review({}, stages("2.0")))["evidence"][1]


@pytest.mark.parametrize(
    ("build", "verdict"),
    [
        ("cargo build", "ok"),
        ("cargo build --features app/legacy", "error"),
        ("cargo build -p app --all-features", "error"),
        ("cargo build --features $(cat /features)", "incomplete"),
    ],
)
def test_features_pass_through_the_workspace_and_a_wrapper(scene, build, verdict):
    scene.crates.publish("easy", "1.0.0", {}, '[dependencies]\nacme-sys = "1"\n[features]\nold = ["acme-sys/old"]')
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["app", "core"]\n[workspace.dependencies]\neasy = "1"\n',
        "app/Cargo.toml": manifest("app", '[dependencies]\ncore.path = "../core"\n[features]\nlegacy = ["core/x"]'),
        "core/Cargo.toml": manifest("core", '[dependencies]\neasy.workspace = true\n[features]\nx = ["easy/old"]'),
        "Cargo.lock": lock_file({"app": ["core"], "core": ["easy"], "easy 1.0.0": ["acme-sys"], "acme-sys 1.0.0": []}),
    }
    result = scene.review(files | scene.dockerfile("1.0", build), scene.dockerfile("2.0", build))
    assert result.json["verdict"] == verdict, result.out


def test_a_changed_feature_starts_a_review(scene):
    assert_lacks_old(scene.review(asking('acme-sys = "1"') | wheel("2.0"), OLD))


@pytest.fixture
def demanding(scene):
    """The wrapper `acme` 0.N, whose `acme-sys` 0.N takes one release only."""
    for version, release in ("0.1.0", "1.0"), ("0.2.0", "1.1"):
        files = {"build.rs": DEMANDING % release, "src/lib.rs": DECLARATIONS}
        scene.crates.publish("acme-sys", version, files, SYS_MANIFEST)
        rest = f'[dependencies]\nacme-sys = "{version}"\n[features]\nvendored = ["acme-sys/vendored"]'
        scene.crates.publish("acme", version, {}, rest)
    return scene


def test_the_plan_moves_the_wrapper_to_suit_the_wheel(demanding):
    result = demanding.review(asking('acme = "0.1.0"') | wheel("1.0"), wheel("1.1"))
    [error] = result.findings()
    assert "demands release 1.0 and refuses 1.1" in error["message"]
    assert '+acme = "=0.2.0"' in result.json["plan"]["patch"]


def test_a_variable_of_the_build_turns_the_demand_off(demanding):
    first, second = (demanding.dockerfile(version, "ANY_ACME=1 cargo build") for version in ("1.0", "1.1"))
    assert_fits(demanding.review(asking('acme = "0.1.0"') | first, second))


def test_a_crate_that_brings_its_library_needs_no_sdk(demanding):
    result = demanding.review(
        asking('acme = { version = "0.1.0", features = ["vendored"] }') | wheel("1.0"), wheel("1.1")
    )
    assert result.json["verdict"] == "ok"
    assert "brings its own copy of acme" in result.out


@pytest.mark.parametrize(("links", "errors"), [("acme", 1), ("other", 0)])
def test_an_uncatalogued_crate_counts_by_its_links(scene, links, errors):
    del scene.settings["libraries"]
    scene.crates.publish("thing-sys", "1.0.0", {"src/lib.rs": DECLARATIONS}, SYS_MANIFEST.replace("acme", links))
    files = asking('thing-sys = { version = "1", features = ["old"] }')
    assert len(scene.review(files | scene.dockerfile("1.0"), scene.dockerfile("2.0")).findings()) == errors


def refresh(scene, declarations):
    scene.crates.publish("acme-sys", "1.0.1", {"src/lib.rs": declarations}, SYS_MANIFEST)
    before, after = (
        {"Cargo.lock": lock_file({"app": ["acme-sys", "faiss"], f"acme-sys {version}": [], f"faiss {version}": []})}
        for version in ("1.0.0", "1.0.1")
    )
    return scene.review(asking('acme-sys = "1"') | wheel("2.0") | before, after)


def test_a_routine_refresh_of_the_lock_file_is_silent(scene):
    report = refresh(scene, DECLARATIONS + "\n").json
    assert (report["verdict"], report.get("pins", []), report["findings"], report["unchecked"]) == ("ok", [], [], [])


def test_a_refresh_that_breaks_is_not(scene):
    assert_lacks_old(refresh(scene, DECLARATIONS.replace('#[cfg(feature = "old")]', "")))


def test_a_lock_file_that_only_spells_a_dependency_anew_is_silent(scene):
    before, after = (
        {"Cargo.lock": lock_file({"app": [name], "cudarc 0.1.0": []})} for name in ("cudarc", "cudarc 0.1.0")
    )
    report = scene.review(asking("") | before, after).json
    assert (report["verdict"], report.get("pins", []), report["unchecked"]) == ("ok", [], [])


def test_the_plan_offers_no_release_that_lacks_a_feature(scene):
    scene.crates.publish("acme-sys", "0.9.0", {"src/lib.rs": 'extern "C" { fn acme_init() -> i32; }'}, 'links = "acme"')
    result = scene.review(
        asking('acme-sys = "=1.0.0"') | wheel("2.0"), asking('acme-sys = { version = "=1.0.0", features = ["old"] }')
    )
    assert_lacks_old(result)
    assert "+acme==1.1" in result.json["plan"]["patch"]
    moved = scene.review({}, asking('acme-sys = { version = "=0.9.0", features = ["old"] }')).json
    assert moved["verdict"] == "incomplete"
    assert [item["reason"] for item in moved["unchecked"]] == ["`acme-sys 0.9.0` has no feature `old`"]


def test_a_package_within_a_crates_folder_is_no_part_of_it(scene):
    files = asking('acme-sys.path = "sys"') | {
        "sys/Cargo.toml": manifest("acme-sys", SYS_MANIFEST),
        "sys/src/lib.rs": DECLARATIONS,
        "sys/generator/Cargo.toml": manifest("generator"),
        "sys/generator/src/main.rs": 'extern "C" { fn acme_old() -> i32; }',
    }
    assert_fits(scene.review(files | wheel("1.0"), wheel("2.0")))
