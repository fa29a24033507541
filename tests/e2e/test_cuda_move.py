"""A CUDA 13 move in which flashinfer drags torch along, a kernel wheel stops loading and libnvrtc is off the path."""

import pytest
from support.elf import library_bytes
from support.hosted import Hosted
from support.python_image import copy_python
from support.python_index import Index
from support.serve import SECRET

CHECK = (
    "namespace c10::cuda { void c10_cuda_check_implementation(int, const char*, const char*, %s line_number, bool)%s }"
)
LINE_TYPES = {"2.9.1": "int", "2.10.0": "unsigned"}
VISION = {"2.9.1": "0.24.1", "2.10.0": "0.25.0"}
DOCKERFILE = """\
ARG CUDA_VERSION={cuda}
FROM {registry}/cuda:${{CUDA_VERSION}}-runtime
ENV PIP_BREAK_SYSTEM_PACKAGES=1
RUN python3 -m pip install torch==2.9.1+{label} torchvision --index-url {index}
RUN python3 -m pip install flashinfer-python=={flashinfer} --index-url {index}
RUN python3 -m pip install sgl-kernel==0.3.21+{label} --index-url {index}
"""


def nvrtc(major):
    return library_bytes(f"libnvrtc.so.{major}", 'extern "C" int nvrtcVersion() { return 0; }')


def c10(torch):
    return library_bytes("libc10_cuda.so", CHECK % (LINE_TYPES[torch], " {}"))


def module(package, name, declaration, call, library):
    source = f'{declaration}\nextern "C" void PyInit_{name}() {{ {call}; }}'
    return {f"{package}/{name}.abi3.so": library_bytes(f"{name}.so", source, links=library)}


def extension(package, torch, **more):
    call = 'c10::cuda::c10_cuda_check_implementation(0, "", "", 1, true)'
    files = module(package, "common_ops", CHECK % (LINE_TYPES[torch], ";"), call, c10(torch)) | more
    loads = "".join(f"ctypes.CDLL(__path__[0] + '/{path.split('/')[1]}')\n" for path in files)
    return files | {f"{package}/__init__.py": f"import ctypes, torch\n{loads}".encode()}


def fill_index(index, label):
    for torch in LINE_TYPES:
        files = {"torch/__init__.py": b"import ctypes\nctypes.CDLL(__path__[0] + '/lib/libc10_cuda.so')\n"}
        files["torch/include/c10/cuda/CUDAException.h"] = (CHECK % (LINE_TYPES[torch], ";")).encode()
        index.add("torch", f"{torch}+{label}", files | {"torch/lib/libc10_cuda.so": c10(torch)})
        index.add("torchvision", f"{VISION[torch]}+{label}", extension("torchvision", torch), [f"torch=={torch}"])
    jit = module("sgl_kernel", "jit_ops", 'extern "C" int nvrtcVersion();', "nvrtcVersion()", nvrtc(label[2:4]))
    index.add("sgl-kernel", f"0.3.21+{label}", extension("sgl_kernel", "2.9.1", **jit))
    for version, torch in (("0.6.3", "torch"), ("0.6.4", "torch==2.10.0")):
        index.add("flashinfer-python", version, {"flashinfer/__init__.py": b""}, [torch], "py3-none-any")


@pytest.fixture
def sides(tmp_path, registry, http_server):
    """The Dockerfile before and after, and the operator's settings."""
    copy_python(tmp_path / "root")
    registry.build("python", tmp_path / "root")
    texts, hosts = [], [registry.host]
    for cuda, label, flashinfer, path in (
        ("12.9.1", "cu129", "0.6.3", "/usr/local/cuda/lib64"),
        ("13.0.1", "cu130", "0.6.4", "/usr/local/nvidia/lib64"),
    ):
        files = {f"usr/local/cuda/lib64/libnvrtc.so.{cuda[:2]}": nvrtc(cuda[:2])}
        registry.push(registry.build(label, files, "python", f"LD_LIBRARY_PATH={path}"), f"cuda:{cuda}-runtime")
        index = Index(tmp_path / label, http_server)
        fill_index(index, label)
        hosts.append(index.server.host)
        texts.append(
            DOCKERFILE.format(cuda=cuda, registry=registry.host, label=label, flashinfer=flashinfer, index=index.url)
        )
    return *texts, {"allow_hosts": hosts, "sources": {"python": [index.url]}}


def test_one_fix_turns_it_green(gitea, serve, abibot, sides):
    before, after, settings = sides
    repository = gitea.create_repository()
    repository.commit("main", {"Dockerfile": before})
    service = serve(*gitea.serve_arguments(), "--config", abibot.config(settings), token=gitea.bot.token)
    repository.add_webhook(service.webhook_url, SECRET)
    hosted = Hosted(repository, service)
    head = repository.commit("cuda13", {"Dockerfile": after})
    number = repository.open_pull("cuda13")
    assert hosted.status(head) == "failure"

    first_screen = repository.comments(number)[0]["body"].split("<details>")[0]
    print(repository.comments(number)[0]["body"])
    assert "flashinfer-python" in next(line for line in first_screen.splitlines() if line.startswith("**"))
    added = [line for line in first_screen.splitlines() if line.startswith("+")]
    assert len(added) == 2 and "flashinfer-python==0.6.3" in added[0]
    assert added[1] == "+ENV LD_LIBRARY_PATH=/usr/local/cuda/lib64:$LD_LIBRARY_PATH"

    assert hosted.say(number, gitea.owner, "/abibot fix")[0] == "+1"
    assert hosted.status(repository.api("GET", "/branches/cuda13")["commit"]["id"]) == "success"
