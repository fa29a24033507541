# What abibot knows of error texts and of names, beside the loader's and the linker's own messages.

# Failures that name no symbol. `texts` are matched without regard to case or line breaks, and `{name}` stands for one
# word, which the other keys can repeat. Of the entries with one rule, the first that matches counts.
messages:
  - texts: ["no kernel image is available", "cudaErrorNoKernelImageForDevice", "CUDA_ERROR_NO_BINARY_FOR_GPU",
            "is not compatible with the current PyTorch installation"]
    rule: gpu-code-missing
    subject: GPU code
    headline: a kernel has no code for this GPU
    message: A package was built without machine code for this GPU's architecture, and without PTX that could stand in.
    fix: >-
      Use a build that includes the GPU's architecture, which `nvidia-smi --query-gpu=compute_cap --format=csv` prints.
      With that in `gpus`, `abibot check` names the files that lack it.

  - texts: ["PTX was compiled with an unsupported toolchain", "cudaErrorUnsupportedPtxVersion",
            "CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "Unsupported .version {version}; current version is"]
    rule: ptx-too-new
    subject: GPU code
    headline: the driver is too old for a kernel's PTX
    message: A kernel reaches this GPU only as PTX, which a newer CUDA wrote than the driver can compile.
    fix: Update the driver, or use a build with machine code for this GPU or one made with the driver's CUDA version.

  - texts: ["driver version is insufficient for CUDA runtime version", "NVIDIA driver on your system is too old",
            "unsatisfied condition: cuda>="]
    rule: newer-driver
    subject: driver
    headline: the driver is too old for this CUDA
    message: The CUDA runtime of a wheel or an image is newer than the host's driver supports.
    fix: Update the driver, or use builds for the CUDA version that `nvidia-smi` shows.

  - texts: ["_ARRAY_API not found", "numpy.dtype size changed", "compiled using NumPy 1.x cannot be run",
            "numpy.core.multiarray failed to import", "numpy.core._multiarray_umath failed to import"]
    rule: c-api-mismatch
    subject: numpy
    headline: a module that is built for NumPy 1 meets NumPy 2
    message: An extension module was built for NumPy 1, and NumPy 2 has another C API. The traceback names the module.
    fix: Use a release of that package which is built for NumPy 2, or install `numpy<2`.

  - texts: ["referenced unknown base type"]
    rule: internals-mismatch
    subject: pybind11
    headline: two pybind11 modules do not share their classes
    message: A class derives from one of another module, which is not imported yet or has other pybind11 internals.
    fix: Import the base class's module first, and use builds of both that were made with one pybind11 and compiler.

  - texts: ["{library}: cannot enable executable stack"]
    rule: executable-stack
    subject: "{library}"
    headline: "`{library}` does not load"
    message: "`{library}` asks for an executable stack. From 2.41 on, glibc refuses that to a library which is opened at run time."
    fix: Use a later build, run `patchelf --clear-execstack` on it, or set `GLIBC_TUNABLES=glibc.rtld.execstack=2`.

  - texts: ["{part} version ({found}) does not match {main} version ({wanted})",
            "{part} version {found} is newer than and incompatible with {main} version {wanted}",
            "{part} version {found} is installed, but it is not compatible with the installed {main} version {wanted}"]
    rule: version-mismatch
    subject: "{part}"
    headline: "`{part} {found}` does not go with `{main} {wanted}`"
    message: "{main} {wanted} checks the version of {part} when it is imported, and finds {found}."
    fix: "Install `{part}=={wanted}`."

  - texts: ["TransformerEngine package version mismatch", "Transformer Engine package version mismatch"]
    rule: version-mismatch
    subject: transformer-engine
    headline: the parts of TransformerEngine have different versions
    message: transformer-engine, its library for CUDA and its framework's extension must have one version.
    fix: "Install them in one command, as `transformer-engine[pytorch]==VERSION`."

  - texts: ["NVSHMEM device library version does not match"]
    rule: version-mismatch
    subject: nvshmem
    headline: a module was built with another NVSHMEM than it loads
    message: NVSHMEM's device library is linked into a module, and the `libnvshmem_host` that was loaded is of another release.
    fix: Pin `nvidia-nvshmem-cu12` or `-cu13` to the release that the module was built with, or rebuild the module.

  - texts: ["expected version >= '{wanted}', but got '{found}'",
            "requested API version [{wanted}] is not available, only API versions [1, {found}]"]
    rule: sdk-runtime-skew
    subject: onnxruntime
    headline: ONNX Runtime is older than its binding asks for
    message: "The binding asks ONNX Runtime for version {wanted}, and the library that was loaded has {found}."
    fix: Install that ONNX Runtime or a later one. With the crate `ort`, a lower `api-N` feature also does.

  - texts: ["PyTorch and {package} were compiled with different CUDA"]
    rule: cuda-mismatch
    subject: "{package}"
    headline: "`{package}` is built for another CUDA than torch"
    message: "{package} compares its CUDA version with that of torch when it is imported."
    fix: Install both from the same index, such as the one for `cu128`.

  - texts: ["{file} is not a supported wheel on this platform"]
    rule: unresolvable
    subject: "{file}"
    headline: "`{file}` is for another Python or platform"
    message: The tags at the end of the wheel's name are not among those that this Python accepts.
    fix: Take the file whose tags `python -m pip debug --verbose` lists.

  # These hide the loader's message. Given an environment, abibot checks the packages that the text names.
  - texts: ["operator {package}::{name} does not exist"]
    rule: load-failure
    subject: "{package}"
    headline: "the native library of `{package}` did not load"
    message: "{package} registers `{name}` when its library is loaded. That load failed, most often because it was built for another torch."
    fix: "Install the build of {package} for this torch. `abibot check --env` says why it fails."

  - texts: ["'_OpNamespace' '{space}' object has no attribute '{name}'"]
    rule: load-failure
    subject: "{space}"
    headline: "the library that registers `{space}::{name}` did not load"
    message: An extension of torch failed to load and its package went on without it, or the extension is of another release.
    fix: Install the package's build for this torch and GPU. `abibot check --env` says why it fails.

  - texts: ["{package} can't load C++/CUDA extensions", "[{package}] CRITICAL: Could not load any"]
    rule: load-failure
    subject: "{package}"
    headline: "the native library of `{package}` did not load"
    message: "{package} could not load its extension, most often because that was built for another torch or CUDA."
    fix: "Install the build of {package} for this torch and CUDA. `abibot check --env` says why it fails."

  - texts: ["Couldn't load custom C++ ops", "Failed to load image Python extension", "Could not load libtorchcodec",
            "Could not load this library", "DLL load failed", "Failed to load the native"]
    rule: load-failure
    subject: an extension
    headline: a native library did not load
    message: The text does not hold the loader's own message.
    fix: "`abibot check --env` says why it fails."

# Words that say no more than that something did not load. They count only beside the name of an installed package.
load_words: [ImportError, failed to import, failed to load, could not load, could not import, cannot load, cannot import,
             unable to load, unable to import, error loading]

# Names that tell whose they are, as globs over a missing symbol, mangled or not. The first that matches counts.
symbols:
  - names: ["__isoc23_*"]
    note: glibc has that function from 2.38 on, so the code was compiled on a newer system than this one.
    fix: Use a system with glibc 2.38 or newer, or a build for an older one.
  - names: ["_ZNSt3__1*", "_ZNKSt3__1*", "_Z?[ISTV]NSt3__1*", "std::__1::*", "* for std::__1::*"]
    note: "`std::__1` belongs to libc++, the C++ library of LLVM."
    fix: Link libc++, or build every part with the same C++ library.
  - names: ["_Z*NSt3__1*", "*std::__1::*"]
    note: "`std::__1` shows that the user is built with libc++. A library that is built with libstdc++ has other names."
    fix: Build both with the same C++ library.
  - names: ["_ZSt*", "_ZNSt*", "_ZNKSt*", "_Z?[ISTV]St*", "_Z?[ISTV]NSt*", "std::*", "__cxa_*", "__gxx_*"]
    note: The name belongs to libstdc++, which is older here than the compiler that made the code, or is not linked.
    fix: Put the libstdc++ of a newer GCC first on the path, or use a build made with an older one.
  - names: ["cu[A-Z]*"]
    note: The name belongs to the GPU driver, `libcuda.so.1`, which is too old or is not linked.
    fix: Update the driver, or use a build for an older CUDA. A build that does not link it needs `-lcuda`.
  - names: ["cuda[A-Z]*", "__cuda[A-Z]*"]
    note: The name belongs to the CUDA runtime, `libcudart`.
  - {names: ["nccl[A-Z]*"], note: "The name belongs to NCCL, so an older `libnccl.so.2` may be found first."}
  - {names: ["cudnn[A-Z]*"], note: "The name belongs to cuDNN."}
  - {names: ["cublas[A-Z]*"], note: "The name belongs to cuBLAS."}
  - {names: ["__nvJitLink*"], note: "The name belongs to `libnvJitLink`, which must be as new as the libraries that call it."}
  - {names: ["nvshmem*"], note: "The name belongs to NVSHMEM."}
  - {names: ["ompi_*", "opal_*"], note: "The name belongs to Open MPI, so an older `libmpi` or another MPI may be found first."}

# The same for the name of a library that is nowhere to be found.
libraries:
  - names: [libtorch_cuda.so, libc10_cuda.so, "libtorch_cuda_*.so"]
    note: A CPU build of torch lacks it.
  - {names: ["libcudnn*.so.7"], note: It belongs to cuDNN 7.}
  - {names: ["libcudnn*.so.8"], note: "It belongs to cuDNN 8, which cuDNN 9 does not replace."}
  - {names: ["libcudnn*.so.9"], note: It belongs to cuDNN 9.}
  - {names: ["libnvinfer*.so*", "libnvonnxparser.so*"], note: "It belongs to TensorRT, whose major version is the soname's number."}

# The driver's functions by the CUDA version that brought them, oldest first. The last that matches counts.
driver_functions:
  "11.2": ["cuMemPool*", "cuMemAllocAsync*", "cuMemFreeAsync*", "cuMemAllocFromPoolAsync*"]
  "11.3": ["cuGetProcAddress*", "cuUserObject*", cuFlushGPUDirectRDMAWrites]
  "11.4": [cuGraphInstantiateWithFlags, "cuGraphAddMem[AF]*Node"]
  "11.6": ["cuLaunchKernelEx*"]
  "11.7": [cuMemGetHandleForAddressRange, cuModuleGetLoadingMode, "cuOccupancyMax*Cluster*"]
  "12.0": ["cuTensorMap*", "cuLibrary*", "cuKernel*", cuGetProcAddress_v2, cuCtxGetId, "cuStreamGetId*"]
  "12.1": ["cuMulticast*", "cuCoredump*", cuCtxSetFlags]
  "12.2": ["cuGraphAddNode*", cuGraphNodeSetParams]
  "12.3": [cuFuncGetName, cuKernelGetName, cuGraphConditionalHandleCreate, "cuStreamBeginCaptureToGraph*"]
  "12.4": ["cuGreenCtx*", cuCtxFromGreenCtx, "cu*DevResource*", cuDevSmResourceSplitByCount, "cu*GetParamInfo", cuFuncLoad]
  "12.5": [cuGreenCtxStreamCreate, cuCtxRecordEvent, cuCtxWaitEvent, cuKernelGetLibrary]
  "12.6": ["cuMemBatchDecompressAsync*"]
  "12.8": ["cuMemcpy*BatchAsync*", "cuCheckpointProcess*", "cuStreamGetDevice*", cuTensorMapEncodeIm2colWide]
  "12.9": ["cuLogs*", cuGreenCtxGetId]
  "13.0": ["cuMemDiscard*", "cuMemPrefetchBatchAsync*", "cuMem[GS]et*MemPool", "cu*AtomicCapabilities"]
  "13.1": [cuDevSmResourceSplit, "cuGraph*GetId", "cuStreamGetDevResource*"]
