#include "analyzers/header/cuda_stand_ins.hpp"

#include <array>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

struct StandIn {
  /// The first name has the text, and the others include it.
  std::string_view names;
  std::string_view includes;
  /// Each `Alias=Tag` is a pointer to an incomplete struct.
  std::string_view handles;
  std::string_view text;
};

constexpr std::array kStandIns = {
    StandIn{"vector_types.h vector_functions.h", "stddef.h stdint.h", "", R"(
#define __abibot_vectors(name, T, two, four) \
  typedef struct name##1 { T x; } name##1; \
  typedef struct __attribute__((aligned(two))) name##2 { T x, y; } name##2; \
  typedef struct name##3 { T x, y, z; } name##3; \
  typedef struct __attribute__((aligned(four))) name##4 { T x, y, z, w; } name##4;
__abibot_vectors(char, signed char, 2, 4) __abibot_vectors(uchar, unsigned char, 2, 4)
__abibot_vectors(short, short, 4, 8) __abibot_vectors(ushort, unsigned short, 4, 8)
__abibot_vectors(int, int, 8, 16) __abibot_vectors(uint, unsigned, 8, 16)
__abibot_vectors(long, long, 16, 16) __abibot_vectors(ulong, unsigned long, 16, 16)
__abibot_vectors(longlong, long long, 16, 16) __abibot_vectors(ulonglong, unsigned long long, 16, 16)
__abibot_vectors(float, float, 8, 16) __abibot_vectors(double, double, 16, 16)
typedef struct dim3 {
  unsigned x, y, z;
#if __cplusplus >= 201103L
  constexpr dim3(unsigned a = 1, unsigned b = 1, unsigned c = 1) : x(a), y(b), z(c) {}
#endif
} dim3;)"},
    StandIn{"library_types.h", "", "", R"(
typedef enum cudaDataType_t {
  CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_8I, CUDA_C_32F, CUDA_C_64F, CUDA_C_16F, CUDA_C_8I, CUDA_R_8U, CUDA_C_8U,
  CUDA_R_32I, CUDA_C_32I, CUDA_R_32U, CUDA_C_32U, CUDA_R_16BF, CUDA_C_16BF, CUDA_R_4I, CUDA_C_4I, CUDA_R_4U, CUDA_C_4U,
  CUDA_R_16I, CUDA_C_16I, CUDA_R_16U, CUDA_C_16U, CUDA_R_64I, CUDA_C_64I, CUDA_R_64U, CUDA_C_64U, CUDA_R_8F_E4M3,
  CUDA_R_8F_E5M2
} cudaDataType, cudaDataType_t;
typedef enum libraryPropertyType_t { MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL } libraryPropertyType_t;
typedef libraryPropertyType_t libraryPropertyType;)"},
    StandIn{"driver_types.h builtin_types.h texture_types.h surface_types.h device_types.h", "vector_types.h",
            "cudaStream_t=CUstream_st cudaEvent_t=CUevent_st cudaGraph_t=CUgraph_st cudaGraphExec_t=CUgraphExec_st "
            "cudaGraphNode_t=CUgraphNode_st cudaMemPool_t=CUmemPoolHandle_st cudaFunction_t=CUfunc_st "
            "cudaKernel_t=CUkern_st cudaLibrary_t=CUlib_st cudaArray_t=cudaArray cudaUserObject_t=CUuserObject_st "
            "cudaMipmappedArray_t=cudaMipmappedArray cudaExternalMemory_t=CUexternalMemory_st "
            "cudaExternalSemaphore_t=CUexternalSemaphore_st cudaGraphicsResource_t=cudaGraphicsResource",
            R"(
typedef enum cudaError {
  cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorNotReady = 600, cudaErrorUnknown = 999
} cudaError_t;
enum cudaMemcpyKind {
  cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault
};
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed
};
enum cudaStreamCaptureStatus {
  cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive, cudaStreamCaptureStatusInvalidated
};
struct cudaDeviceProp; struct cudaFuncAttributes; struct cudaPointerAttributes; struct cudaChannelFormatDesc;
struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
struct cudaPitchedPtr { void* ptr; size_t pitch, xsize, ysize; };
typedef struct cudaIpcMemHandle_st { char reserved[64]; } cudaIpcMemHandle_t;
typedef struct cudaIpcEventHandle_st { char reserved[64]; } cudaIpcEventHandle_t;
#ifndef CU_UUID_HAS_BEEN_DEFINED
#define CU_UUID_HAS_BEEN_DEFINED
typedef struct CUuuid_st { char bytes[16]; } CUuuid;
#endif
typedef struct CUuuid_st cudaUUID_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
typedef void (*cudaHostFn_t)(void*);
typedef void (*cudaStreamCallback_t)(cudaStream_t, cudaError_t, void*);
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2)"},
    StandIn{"cuda_runtime_api.h cuda_runtime.h device_launch_parameters.h cuda_profiler_api.h",
            "driver_types.h library_types.h", "", "#define CUDART_VERSION 12000"},
    StandIn{"cuda.h cudaTypedefs.h", "stdlib.h stdint.h",
            "CUstream=CUstream_st CUevent=CUevent_st CUgraph=CUgraph_st CUgraphExec=CUgraphExec_st "
            "CUgraphNode=CUgraphNode_st CUmemoryPool=CUmemPoolHandle_st CUcontext=CUctx_st CUmodule=CUmod_st "
            "CUfunction=CUfunc_st CUkernel=CUkern_st CUlibrary=CUlib_st CUarray=CUarray_st "
            "CUmipmappedArray=CUmipmappedArray_st CUgraphicsResource=CUgraphicsResource_st "
            "CUexternalMemory=CUextMemory_st CUexternalSemaphore=CUextSemaphore_st CUlinkState=CUlinkState_st",
            R"(
#define CUDA_VERSION 12000
typedef enum cudaError_enum { CUDA_SUCCESS, CUDA_ERROR_UNKNOWN = 999 } CUresult;
typedef enum CUmemorytype_enum {
  CU_MEMORYTYPE_HOST = 1, CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_ARRAY, CU_MEMORYTYPE_UNIFIED
} CUmemorytype;
typedef int CUdevice;
typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef unsigned long long CUdeviceptr, CUmemGenericAllocationHandle, CUtexObject, CUsurfObject;
typedef struct CUipcMemHandle_st { char reserved[64]; } CUipcMemHandle;
typedef struct CUipcEventHandle_st { char reserved[64]; } CUipcEventHandle;
typedef struct __attribute__((aligned(64))) CUtensorMap_st { uint64_t opaque[16]; } CUtensorMap;
#ifndef CU_UUID_HAS_BEEN_DEFINED
#define CU_UUID_HAS_BEEN_DEFINED
typedef struct CUuuid_st { char bytes[16]; } CUuuid;
#endif)"},
    StandIn{"cuComplex.h", "vector_types.h", "",
            "typedef float2 cuFloatComplex, cuComplex;\ntypedef double2 cuDoubleComplex;"},
    StandIn{"cuda_fp16.h", "driver_types.h", "", R"(
#define __CUDA_FP16_TYPES_EXIST__
typedef struct __half { unsigned short bits; } __half, half;
typedef struct __attribute__((aligned(4))) __half2 { __half x, y; } __half2, half2;
typedef struct { unsigned short x; } __half_raw;)"},
    StandIn{"cuda_bf16.h", "cuda_fp16.h", "", R"(
#define __CUDA_BF16_TYPES_EXIST__
typedef struct __nv_bfloat16 { unsigned short bits; } __nv_bfloat16, nv_bfloat16;
typedef struct __attribute__((aligned(4))) __nv_bfloat162 { __nv_bfloat16 x, y; } __nv_bfloat162, nv_bfloat162;)"},
    StandIn{"cuda_fp8.h", "cuda_bf16.h", "", R"(
#define __CUDA_FP8_TYPES_EXIST__
typedef unsigned char __nv_fp8_storage_t;
typedef struct __nv_fp8_e4m3 { unsigned char bits; } __nv_fp8_e4m3;
typedef struct __nv_fp8_e5m2 { unsigned char bits; } __nv_fp8_e5m2;
typedef struct __nv_fp8_e8m0 { unsigned char bits; } __nv_fp8_e8m0;)"},
    StandIn{"cuda_fp4.h cuda_fp6.h", "cuda_fp8.h", "", R"(
typedef struct __nv_fp4_e2m1 { unsigned char bits; } __nv_fp4_e2m1;
typedef struct __nv_fp6_e2m3 { unsigned char bits; } __nv_fp6_e2m3;
typedef struct __nv_fp6_e3m2 { unsigned char bits; } __nv_fp6_e3m2;)"},
    StandIn{"cublas_v2.h cublas_api.h cublasLt.h", "cuda_runtime_api.h cuComplex.h cuda_bf16.h",
            "cublasHandle_t=cublasContext cublasLtHandle_t=cublasLtContext", R"(
typedef enum { CUBLAS_STATUS_SUCCESS } cublasStatus_t;
typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;
typedef enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL } cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_DEFAULT_MATH } cublasMath_t;
typedef enum { CUBLAS_GEMM_DEFAULT = -1 } cublasGemmAlgo_t;
typedef enum { CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_64F = 70 } cublasComputeType_t;)"},
    StandIn{"cusparse.h cusparse_v2.h", "cuda_runtime_api.h cuComplex.h cuda_fp16.h",
            "cusparseHandle_t=cusparseContext cusparseMatDescr_t=cusparseMatDescr "
            "cusparseSpMatDescr_t=cusparseSpMatDescr cusparseDnMatDescr_t=cusparseDnMatDescr "
            "cusparseDnVecDescr_t=cusparseDnVecDescr",
            R"(
typedef enum { CUSPARSE_STATUS_SUCCESS } cusparseStatus_t;
typedef enum { CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_TRANSPOSE } cusparseOperation_t;
typedef enum { CUSPARSE_ORDER_COL = 1, CUSPARSE_ORDER_ROW } cusparseOrder_t;
typedef enum { CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_INDEX_BASE_ONE } cusparseIndexBase_t;
typedef enum { CUSPARSE_INDEX_16U = 1, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_64I } cusparseIndexType_t;)"},
    StandIn{"curand.h", "cuda_runtime_api.h", "curandGenerator_t=curandGenerator_st",
            "typedef enum curandStatus { CURAND_STATUS_SUCCESS } curandStatus_t;"},
    StandIn{"cufft.h", "cuda_runtime_api.h cuComplex.h", "", R"(
typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
typedef enum cufftResult_t { CUFFT_SUCCESS } cufftResult;)"},
    StandIn{"nvrtc.h", "stdlib.h", "nvrtcProgram=_nvrtcProgram", "typedef enum { NVRTC_SUCCESS } nvrtcResult;"},
};

}  // namespace

std::string cuda_stand_in(std::string_view name) {
  for (const StandIn& stand_in : kStandIns) {
    const auto names = split_words(stand_in.names);
    if (!has(names, name)) continue;
    if (name != names.front()) return fmt::format("#include <{}>\n", names.front());
    std::string text = fmt::format("#ifndef __abibot_{0}\n#define __abibot_{0}\n", replace_all(name, ".", "_"));
    for (const auto include : split_words(stand_in.includes)) text += fmt::format("#include <{}>\n", include);
    for (const auto handle : split_words(stand_in.handles)) {
      const auto parts = split(handle, '=');
      text += fmt::format("typedef struct {}* {};\n", parts[1], parts[0]);
    }
    return fmt::format("{}{}\n#endif\n", text, stand_in.text);
  }
  return {};
}

std::string_view cuda_qualifiers() {
  return "#define __host__\n#define __device__\n#define __global__\n#define __shared__\n#define __constant__\n"
         "#define __managed__\n#define __grid_constant__\n#define __launch_bounds__(...)\n#define CUDARTAPI\n"
         "#define CUDAAPI\n#define CUDART_CB\n#define CUDA_CB\n#define __device_builtin__\n"
         "#define __forceinline__ inline\n#define __align__(n) __attribute__((aligned(n)))\n";
}

}  // namespace abibot
