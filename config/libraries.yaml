# The built-in layer of the configuration: what abibot knows of libraries, and where it looks for them.
#
# A module that lacks one of an entry's `sonames` is an error, so libraries that wheels use through optional plug-ins,
# such as the transports and codecs, list none or are `optional`.
libraries:
  nixl:
    git: https://github.com/ai-dynamo/nixl
    headers: [src/api/cpp]
    refs: [nixl_ref, nixl_commit]
    crates: [nixl-sys]
    crate_path: src/bindings/rust
    build_check: cargo clean -p nixl-sys && NIXL_NO_STUBS_FALLBACK=1 cargo build --locked
    wheels: [nixl, nixl-cu12, nixl-cu13]
    module: nixl
    sonames: ["libnixl*.so*"]
    dlopen: [libnixl_capi.so]

  torch:
    wheels: [torch]
    wheel_refs: [torch_version]
    companions: [torchvision, torchaudio]
    build_labels: [pt]
    crates: [tch, torch-sys]
    bundled_with: [download-libtorch]
    bundled_unless: [LIBTORCH, LIBTORCH_USE_PYTORCH]
    backend_index: https://download.pytorch.org/whl/{backend}
    backend_wheels: [fbgemm-gpu, fbgemm-gpu-genai, pytorch-triton, pytorch-triton-rocm, pytorch-triton-xpu, torch,
                     torch-tensorrt, torchao, torcharrow, torchaudio, torchcodec, torchcsprng, torchdistx, torchrec,
                     torchserve, torchtext, torchtune, torchvision, triton, triton-rocm, triton-xpu, xformers]
    module: torch
    preloads: ["libtorch*.so", "libc10*.so", libshm.so]
    sonames: ["libtorch.so", "libtorch_*.so", "libc10*.so"]
    umbrella: [torch/all.h, torch/library.h]
    umbrella_include: [torch/csrc/api/include]
    standard: c++17

  numpy:
    wheels: [numpy]
    module: numpy
    common: true
    api_tables: [_ARRAY_API, _UFUNC_API]
    api_modules: {1: numpy.core._multiarray_umath, 2: numpy._core._multiarray_umath}

  vllm:
    wheels: [vllm]
    wheel_refs: [vllm_ref, vllm_version]
    module: vllm

  lmcache:
    wheels: [lmcache]
    wheel_refs: [lmcache_ref, lmcache_version]
    module: lmcache

  # Serving and training stacks. An entry's wheels are alternatives, so parts that are installed together have one each.
  flashinfer-python:
    wheels: [flashinfer-python]
    module: flashinfer
    lockstep:
      wheels: {flashinfer-cubin: exact, flashinfer-jit-cache: prefix}
      since: 0.4.0
      unless: FLASHINFER_DISABLE_VERSION_CHECK
  sgl-kernel: {wheels: [sgl-kernel], module: sgl_kernel}
  sglang-kernel: {wheels: [sglang-kernel], module: sgl_kernel}
  flash-attn: {wheels: [flash-attn], module: flash_attn}
  xformers: {wheels: [xformers], module: xformers}
  triton: {wheels: [triton], module: triton}
  transformer-engine:
    wheels: [transformer-engine, transformer-engine-cu12, transformer-engine-cu13]
    module: transformer_engine
    globals: [libtransformer_engine.so]
    lockstep:
      wheels: {transformer-engine-cu12: exact, transformer-engine-cu13: exact, transformer-engine-torch: exact,
               transformer-engine-jax: exact}
  tensorrt: {wheels: [tensorrt, tensorrt-cu12, tensorrt-cu13], module: tensorrt}
  tensorrt-cu12-libs: &tensorrt-libraries
    wheels: [tensorrt-cu12-libs]
    module: tensorrt_libs
    sonames: ["libnvinfer*.so*", "libnvonnxparser.so*"]
    optional: true
  tensorrt-cu13-libs: {<<: *tensorrt-libraries, wheels: [tensorrt-cu13-libs]}
  onnxruntime-gpu: {wheels: [onnxruntime-gpu], module: onnxruntime, globals: [libonnxruntime_providers_shared.so]}
  jax: {wheels: [jax], module: jax, lockstep: {wheels: {jaxlib: at-most}}}
  jaxlib:
    wheels: [jaxlib]
    module: jaxlib
    lockstep: {wheels: {jax-cuda12-plugin: release, jax-cuda13-plugin: release}, since: 0.6.0}
  cupy-cuda11x: {wheels: [cupy-cuda11x], module: cupy}
  cupy-cuda12x: {wheels: [cupy-cuda12x], module: cupy}
  cupy-cuda13x: {wheels: [cupy-cuda13x], module: cupy}

  ucx:
    git: https://github.com/openucx/ucx
    headers: [src/ucp/api/ucp.h, src/ucp/api/ucp_def.h, src/ucp/api/ucp_compat.h, src/ucs/type/status.h,
              src/ucs/type/thread_mode.h, src/ucs/memory/memory_type.h]
    include: [src]
    language: c
    refs: [ucx_ref, ucx_version, nixl_ucx_ref]

  libfabric:
    git: https://github.com/ofiwg/libfabric
    headers: [include/rdma]
    include: [include]
    language: c
    versioned: [fi_mr_attr]  # read only as far as the API version that the program asks for
    refs: [libfabric_ref, libfabric_version, nixl_libfabric_ref]
    crates: [ofi-libfabric-sys]
    crate_path: bindings/rust

  gdrcopy:
    git: https://github.com/NVIDIA/gdrcopy
    headers: [include/gdrapi.h]
    language: c
    refs: [gdrcopy_ref, gdrcopy_version, nixl_gdrcopy_ref]

  nccl:
    git: https://github.com/NVIDIA/nccl
    tags: ["v{version}-1"]
    headers: [src/nccl.h.in]
    defines: [NCCL_OS_LINUX]
    language: c
    refs: [nccl_ref, nccl_tag]
    wheels: [nvidia-nccl-cu12, nvidia-nccl-cu13]
    sonames: ["libnccl.so*"]

  hwloc:
    git: https://github.com/open-mpi/hwloc
    tags: ["hwloc-{version}"]
    headers: [include/hwloc.h, include/hwloc/bitmap.h, include/hwloc/cpukinds.h, include/hwloc/deprecated.h,
              include/hwloc/diff.h, include/hwloc/distances.h, include/hwloc/export.h, include/hwloc/helper.h,
              include/hwloc/inlines.h, include/hwloc/linux.h, include/hwloc/memattrs.h, include/hwloc/shmem.h]
    include: [include]
    defines: [HWLOC_HAVE_STDINT_H, hwloc_pid_t=pid_t, hwloc_thread_t=pthread_t]
    language: c
    refs: [hwloc_ref, hwloc_version]
    crates: [hwlocality-sys]

  libvpx:
    git: https://github.com/webmproject/libvpx
    headers: [vpx/vp8.h, vpx/vp8cx.h, vpx/vp8dx.h, vpx/vpx_codec.h, vpx/vpx_decoder.h, vpx/vpx_encoder.h,
              vpx/vpx_ext_ratectrl.h, vpx/vpx_frame_buffer.h, vpx/vpx_image.h]
    language: c
    refs: [libvpx_ref, libvpx_version]
    crates: [env-libvpx-sys]

  # Public and internal headers share their folders, so the ones that programs include are listed.
  ffmpeg:
    git: https://github.com/FFmpeg/FFmpeg
    tags: ["n{version}"]
    headers: [libavcodec/avcodec.h, libavcodec/bsf.h, libavcodec/codec.h, libavcodec/codec_id.h, libavcodec/codec_par.h,
              libavcodec/packet.h, libavformat/avformat.h, libavformat/avio.h, libavfilter/avfilter.h,
              libavfilter/buffersink.h, libavfilter/buffersrc.h, libavutil/avutil.h, libavutil/buffer.h,
              libavutil/channel_layout.h, libavutil/dict.h, libavutil/frame.h, libavutil/hwcontext.h,
              libavutil/imgutils.h, libavutil/opt.h, libavutil/pixdesc.h, libavutil/pixfmt.h, libavutil/samplefmt.h,
              libswresample/swresample.h, libswscale/swscale.h]
    language: c
    versioned: [AVClass]  # read only as far as its own `version`
    refs: [ffmpeg_ref, ffmpeg_version]
    crates: [ffmpeg-next, ffmpeg-sys-next]
    bundled_with: [build]
    umbrella: [libavutil/avutil.h, libavcodec/avcodec.h, libavdevice/avdevice.h, libavfilter/avfilter.h,
               libavformat/avformat.h, libswresample/swresample.h, libswscale/swscale.h]

  nv-codec-headers:
    git: https://github.com/FFmpeg/nv-codec-headers
    tags: ["n{version}"]
    headers: [include/ffnvcodec]
    language: c
    versioned: ["_NV_ENC_*"]  # each call states the `version` that the program was built with
    refs: [nv_codec_headers_ref, nv_codec_headers_version]

  # These are numbered apart from CUDA, so one version stands for the wheel of either major.
  cudnn: {wheels: [nvidia-cudnn-cu12, nvidia-cudnn-cu13], sonames: ["libcudnn*.so*"]}
  cusparselt: {wheels: [nvidia-cusparselt-cu12, nvidia-cusparselt-cu13], sonames: ["libcusparseLt.so*"], optional: true}
  nvshmem: {wheels: [nvidia-nvshmem-cu12, nvidia-nvshmem-cu13], sonames: ["libnvshmem_host.so*"], optional: true}
  cutensor: {wheels: [cutensor-cu12, cutensor-cu13], sonames: ["libcutensor.so*", "libcutensorMg.so*"], optional: true}
  cudss: {wheels: [nvidia-cudss-cu12, nvidia-cudss-cu13], sonames: ["libcudss.so*"], optional: true}

  # The toolkit's own wheels. From CUDA 13 on they have no suffix, and a version holds for one major only, so each
  # wheel is an entry of its own. Wheels that need one of them mostly need the runtime too, or import it on demand.
  cuda-runtime-12: {wheels: [nvidia-cuda-runtime-cu12], sonames: [libcudart.so.12], optional: true}
  cuda-runtime: {wheels: [nvidia-cuda-runtime], sonames: ["libcudart.so*"]}
  nvrtc-12: {wheels: [nvidia-cuda-nvrtc-cu12], sonames: [libnvrtc.so.12, "libnvrtc-builtins.so.12.*"], optional: true}
  nvrtc: {wheels: [nvidia-cuda-nvrtc], sonames: [libnvrtc.so.13, "libnvrtc-builtins.so.13.*"], optional: true}
  nvjitlink-12: {wheels: [nvidia-nvjitlink-cu12], sonames: [libnvJitLink.so.12], optional: true}
  nvjitlink: {wheels: [nvidia-nvjitlink], sonames: [libnvJitLink.so.13], optional: true}
  cupti-12: {wheels: [nvidia-cuda-cupti-cu12], sonames: [libcupti.so.12], optional: true}
  cupti: {wheels: [nvidia-cuda-cupti], sonames: [libcupti.so.13], optional: true}
  cublas-12: {wheels: [nvidia-cublas-cu12], sonames: [libcublas.so.12, libcublasLt.so.12], optional: true}
  cublas: {wheels: [nvidia-cublas], sonames: [libcublas.so.13, libcublasLt.so.13], optional: true}
  cufft-12: {wheels: [nvidia-cufft-cu12], sonames: [libcufft.so.11, libcufftw.so.11], optional: true}
  cufft: {wheels: [nvidia-cufft], sonames: [libcufft.so.12, libcufftw.so.12], optional: true}
  curand-12: {wheels: [nvidia-curand-cu12], sonames: [libcurand.so.10], optional: true}
  curand: {wheels: [nvidia-curand], sonames: [libcurand.so.10], optional: true}
  cusolver-12: {wheels: [nvidia-cusolver-cu12], sonames: [libcusolver.so.11, libcusolverMg.so.11], optional: true}
  cusolver: {wheels: [nvidia-cusolver], sonames: [libcusolver.so.12, libcusolverMg.so.12], optional: true}
  cusparse-12: {wheels: [nvidia-cusparse-cu12], sonames: [libcusparse.so.12], optional: true}
  cusparse: {wheels: [nvidia-cusparse], sonames: [libcusparse.so.12], optional: true}
  cufile-12: {wheels: [nvidia-cufile-cu12], sonames: [libcufile.so.0], optional: true}
  cufile: {wheels: [nvidia-cufile], sonames: [libcufile.so.0], optional: true}
  nvjpeg-12: {wheels: [nvidia-nvjpeg-cu12], sonames: [libnvjpeg.so.12], optional: true}
  nvjpeg: {wheels: [nvidia-nvjpeg], sonames: [libnvjpeg.so.13], optional: true}

  # The headers of these are read from the archive or image with which their crates are built.
  onnxruntime:
    crates: [ort, ort-sys]
    bundled_with: [download-binaries]
    bundled_unless: [load-dynamic, ORT_LIB_LOCATION, ORT_LIB_PATH]
    umbrella: [onnxruntime_c_api.h]
    language: c

  cuda:
    crates: [cudarc, cust, cust_raw, candle-kernels, candle-flash-attn]
    # `cuda.h` is not the first, since Linux has a header of that name too.
    umbrella: [cuda_runtime_api.h, cuda.h, cuda_runtime.h, cuda_profiler_api.h, cudaProfiler.h, nvrtc.h, cublas_v2.h, cublasLt.h,
               curand.h, cusparse.h, cusolverDn.h, cusolverSp.h, cusolverRf.h, cusolverMg.h, cufile.h]
    language: c

  # The crates always compile their own llama.cpp, and can take the ggml beneath it from the system.
  ggml:
    crates: [llama-cpp-2, llama-cpp-sys-2]
    bundled_with: ["*"]
    bundled_unless: [system-ggml]
    umbrella: [ggml.h, ggml-alloc.h, ggml-backend.h, ggml-cpu.h, ggml-opt.h, gguf.h]
    language: c

  # Known by name only. A changed line that gives one of these a version is unchecked if no target accounts for it.
  aiter: {}
  apex: {}
  bitsandbytes: {}
  cann: {}
  causal-conv1d: {}
  cudatoolkit: {}
  cupy: {}
  cutlass: {}
  deep-ep: {}
  deep-gemm: {}
  deepep: {}
  deepgemm: {}
  deepspeed: {}
  faiss: {}
  flash-attention: {}
  flashinfer: {}
  hpcx: {}
  libtorch: {}
  mamba-ssm: {}
  mooncake: {}
  nvidia: {}
  openmpi: {}
  pytorch: {}
  rccl: {}
  rocm: {}
  sglang: {}
  tensorflow: {}
  trtllm: {}

sources:
  python: [https://pypi.org/simple]
  cargo: https://index.crates.io

# Beside the hosts named above: where those send downloads, and the common image registries.
allow_hosts:
  - files.pythonhosted.org
  - static.crates.io
  - download.pytorch.org
  - download-r2.pytorch.org
  - pypi.nvidia.com
  - api.github.com
  - "*.githubusercontent.com"
  - "*.docker.io"
  - "*.docker.com"
  - ghcr.io
  - nvcr.io
  - "*.nvcr.io"
  - quay.io
  - "*.quay.io"

stale: {schedule: "0 6 * * 1"}
fail_on: error
