"""The rules on GPU code and on the driver."""

import pytest
from support.elf import shared
from support.fatbin import gpu_code


@pytest.fixture
def bump(wheel_project, python_index, tmp_path):
    """Reviews the move between two releases, each a file's fat binaries by its name. Gives the new findings."""

    def run(before, after, start=""):
        for version, files in ("1", before), ("2", after):
            built = {
                f"kit/{name}": shared(tmp_path / version / name, gpu_code(*code), language="assembler").read_bytes()
                for name, code in files.items()
            }
            python_index.add("kit", version, built)
        recipes = ({"Dockerfile": f"FROM scratch\n{start}\nRUN pip install kit=={version}\n"} for version in "12")
        wheel_project.change(*recipes)
        return [each for each in wheel_project.review().json["findings"] if each["status"] == "new"]

    return run


def rules(findings):
    return [each["rule"] for each in findings]


@pytest.mark.parametrize(
    ("code", "gpu", "runs"),
    [
        (["sm_80"], "sm_86", True),
        (["sm_86"], "sm_80", False),
        (["sm_80"], "sm_90", False),
        (["compute_80"], "sm_120", True),
        (["compute_90a"], "sm_90", True),
        (["compute_90a"], "sm_100", False),
        (["sm_100a"], "sm_103", False),
        (["sm_100f"], "sm_103", True),
        (["compute_100f"], "sm_120", False),
        (["sm_80 sm_90", "sm_80"], "sm_90", False),
        (["sm_80 sm_90", "sm_90a"], "sm_80", True),
    ],
)
def test_each_fat_binary_needs_code_for_the_gpu(abibot, tmp_path, code, gpu, runs):
    consumer = shared(tmp_path / "ext.so", gpu_code(*code), language="assembler")
    report = abibot("wheel", consumer, "--gpu", gpu, "--offline", "--format=json")
    assert rules(report.json["findings"]) == ["gpu-code-missing"] * (not runs)


@pytest.mark.parametrize(
    ("after", "dropped"),
    [
        ({"a.so": ["sm_80 sm_90"]}, "sm_70"),
        ({"a.so": ["sm_80 sm_90"], "b.so": ["sm_70"]}, None),
        ({"a.so": ["compute_70 sm_90"]}, None),
        ({"c.so": ["sm_70"]}, "sm_80"),
    ],
)
def test_a_dropped_architecture_is_a_warning(bump, after, dropped):
    found = bump({"a.so": ["sm_70 sm_80"]}, after)
    assert [(each["rule"], each["entity"]) for each in found] == [("gpu-code-dropped", dropped)] * bool(dropped)


def test_a_dropped_architecture_that_is_not_in_use_is_none(bump, wheel_project):
    wheel_project.settings["gpus"] = ["sm_80"]
    assert bump({"a.so": ["sm_70 sm_80"]}, {"a.so": ["sm_80"]}) == []


@pytest.mark.parametrize(
    ("code", "driver", "too_new"),
    [
        ("sm_80 compute_80:88", "12.8", True),
        ("sm_80 compute_80:88", "12.9", False),
        ("sm_80 compute_80:87", "12.8", False),
        ("sm_80 compute_80:90", "12.10", True),
        ("sm_80 sm_90 compute_90:88", "12.8", False),
    ],
)
def test_ptx_is_held_to_the_driver_that_the_image_asks_for(bump, code, driver, too_new):
    start = f'ENV NVIDIA_REQUIRE_CUDA="cuda>={driver} brand=tesla,driver>=535"'
    found = bump({"a.so": ["sm_80 sm_90"]}, {"a.so": ["sm_80 sm_90", code]}, start)
    assert rules(found) == ["ptx-too-new"] * too_new


@pytest.mark.parametrize(
    ("function", "needs"), [("cuGreenCtxCreate", "CUDA 12.4"), ("cuLibraryLoadData", None), ("cuMemAlloc_v2", None)]
)
def test_a_newer_function_of_the_driver_is_a_note(wheel_project, python_index, tmp_path, function, needs):
    driver = shared(tmp_path / "libcuda.so.1", f"void cuTensorMapEncodeTiled(void) {{}} void {function}(void) {{}}")
    for version, used in ("1", "cuTensorMapEncodeTiled"), ("2", function):
        module = shared(tmp_path / "a.so", f"void {used}(void); void run(void) {{ {used}(); }}", driver)
        python_index.add("kit", version, {"kit/a.so": module.read_bytes()})
    wheel_project.change("kit==1\n", "kit==2\n")
    report = wheel_project.review()
    assert report.json["verdict"] == "ok"
    assert [each["entity"] for each in report.findings(severity="note")] == [needs] * bool(needs)
