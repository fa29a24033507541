#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "abibot/elf.hpp"

namespace abibot {

/// A library of the CUDA toolkit, or one of NVIDIA's that is installed along with it.
bool is_cuda_library(std::string_view soname);
bool may_be_cuda_symbol(std::string_view symbol);

/// The CUDA major version that ships a soname, which need not be the soname's number. 0 if it does not tell.
int cuda_major_of(std::string_view soname);
/// Whether that major version of CUDA may ship the soname. Any may if `major` is 0.
bool cuda_ships(int major, std::string_view soname);
/// The first needed library that tells a CUDA major version; empty if none does.
std::string_view cuda_witness(const ElfFacts& facts);
/// 12 for `12.9`; 0 for an empty text.
int cuda_major_in(std::string_view version);

/// 90 for `sm_90`, `sm_90a` or `9.0`.
std::optional<int> gpu_architecture(std::string_view gpu);
bool runs_on(const GpuCode& code, int architecture);
bool any_runs_on(const std::vector<GpuCode>& code, int architecture);
/// The first CUDA version whose driver compiles a version of PTX: `12.9` for 88.
std::string cuda_of_ptx(int version);
/// `sm_90a`, or for PTX `compute_90`.
std::string to_string(const GpuCode& code);

}  // namespace abibot
