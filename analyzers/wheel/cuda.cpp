#include "analyzers/wheel/cuda.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/platform.hpp"

namespace abibot {
namespace {

/// The CUDA major versions that ship a soname.
struct CudaRange {
  int first = 0;
  int last = 99;
};

struct OwnNumbering {
  std::string_view stem;
  int number;
  CudaRange range;
};

constexpr std::array<OwnNumbering, 9> kOwnNumberings = {{
    {"libcufft", 10, {10, 11}},
    {"libcufft", 11, {12, 12}},
    {"libcufft", 12, {13, 13}},
    {"libcusparse", 10, {10, 10}},
    {"libcusparse", 11, {11, 11}},
    {"libcusparse", 12, {12, 13}},
    {"libcusolver", 10, {10, 11}},
    {"libcusolver", 11, {11, 12}},
    {"libcusolver", 12, {13, 13}},
}};

bool numbered_as_cuda(std::string_view stem) {
  static const auto stems = split_words(
      "libcudart libcublas libcublasLt libnvblas libnvrtc libnvrtc-builtins libnvJitLink libnvfatbin libnvjpeg "
      "libcupti");
  return has(stems, stem) || stem.starts_with("libnpp");
}

CudaRange cuda_range(std::string_view soname) {
  const auto at = soname.find(".so.");
  const int number = at == std::string_view::npos ? 0 : cuda_major_in(soname.substr(at + 4));
  const auto stem = library_stem(soname);
  if (number > 0 && numbered_as_cuda(stem)) return {number, number};
  for (const auto& own : kOwnNumberings) {
    if (own.number == number && stem.starts_with(own.stem) && stem != "libcusparseLt") return own.range;
  }
  return {};
}

}  // namespace

bool is_cuda_library(std::string_view soname) {
  static const auto starts = split_words(
      "libcufft libcusparse libcusolver libcurand libcufile libcudnn libcudss libcutensor libnccl libnvshmem "
      "libnvToolsExt libnvtx libnvvm libnvperf");
  return numbered_as_cuda(library_stem(soname)) ||
         std::ranges::any_of(starts, [&](std::string_view start) { return soname.starts_with(start); });
}

bool may_be_cuda_symbol(std::string_view symbol) {
  static const auto starts = split_words("cu __cuda nv __nv nccl pnccl npp");
  return std::ranges::any_of(starts, [&](std::string_view start) { return symbol.starts_with(start); });
}

int cuda_major_of(std::string_view soname) {
  const auto range = cuda_range(soname);
  return range.first == range.last ? range.first : 0;
}

bool cuda_ships(int major, std::string_view soname) {
  const auto range = cuda_range(soname);
  return major == 0 || (major >= range.first && major <= range.last);
}

std::string_view cuda_witness(const ElfFacts& facts) {
  const auto found =
      std::ranges::find_if(facts.needed, [](const std::string& name) { return cuda_major_of(name) != 0; });
  return found == facts.needed.end() ? std::string_view() : *found;
}

int cuda_major_in(std::string_view version) {
  const auto major = parse_unsigned(version.substr(0, version.find('.'))).value_or(0);
  return major < 100 ? static_cast<int>(major) : 0;
}

std::optional<int> gpu_architecture(std::string_view gpu) {
  std::string digits = replace_all(replace_all(replace_all(lower(trim(gpu)), "sm", ""), "_", ""), ".", "");
  if (digits.ends_with('a') || digits.ends_with('f')) digits.pop_back();
  const auto number = parse_unsigned(digits);
  return number && *number >= 10 && *number < 1000 ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

bool runs_on(const GpuCode& code, int architecture) {
  if (code.architecture == architecture) return true;
  if (code.suffix == 'a' || code.architecture > architecture) return false;
  // 10.1 is a family of its own, which CUDA 13 renames 11.0.
  const bool family = code.architecture / 10 == architecture / 10 && code.architecture != 101 && architecture != 101;
  return family || (code.ptx && code.suffix == 0);
}

bool any_runs_on(const std::vector<GpuCode>& code, int architecture) {
  return std::ranges::any_of(code, [&](const GpuCode& kind) { return runs_on(kind, architecture); });
}

std::string cuda_of_ptx(int version) {
  if (version < 70) return "10.2";
  // The minor versions run side by side, except that CUDA 12.6 brought no new PTX.
  const int minor = version % 10 + (version >= 86 && version < 90 ? 1 : 0);
  return fmt::format("{}.{}", version / 10 + 4, minor);
}

std::string to_string(const GpuCode& code) {
  return fmt::format("{}_{}{}", code.ptx ? "compute" : "sm", code.architecture,
                     code.suffix != 0 ? std::string(1, code.suffix) : "");
}

}  // namespace abibot
