#include "analyzers/header/clang/passing.hpp"

#include <algorithm>
#include <vector>

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/TargetInfo.h>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// Four `long double`, the largest record that either platform passes in registers. All sizes here are in bits.
constexpr std::uint64_t kLargestInRegisters = 512;

struct Scalar {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  bool is_floating = false;
  bool is_aligned = true;
};

void collect_scalars(const clang::ASTContext& context, clang::QualType type, std::uint64_t offset,
                     std::vector<Scalar>& scalars) {
  const std::uint64_t size = context.getTypeSize(type);
  // Unions of unions can hold any number of scalars in a few bytes.
  if (size == 0 || scalars.size() > 4096) return;
  if (const auto* array = context.getAsConstantArrayType(type)) {
    for (std::uint64_t at = 0; at < size; at += context.getTypeSize(array->getElementType())) {
      collect_scalars(context, array->getElementType(), offset + at, scalars);
    }
  } else if (const auto* record = type->getAsRecordDecl()) {
    const auto& layout = context.getASTRecordLayout(record);
    if (const auto* cxx = llvm::dyn_cast<clang::CXXRecordDecl>(record)) {
      for (const auto& base : cxx->bases()) {
        const auto at = context.toBits(layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()));
        collect_scalars(context, base.getType(), offset + at, scalars);
      }
    }
    for (const auto* field : record->fields()) {
      const std::uint64_t at = offset + layout.getFieldOffset(field->getFieldIndex());
      if (!field->isBitField()) {
        collect_scalars(context, field->getType(), at, scalars);
      } else if (!field->isUnnamedBitField()) {
        scalars.push_back({at, field->getBitWidthValue(context)});
      }
    }
  } else {
    scalars.push_back({offset, size, type->isFloatingType() || type->isVectorType(),
                       offset % context.getTypeAlign(type.getCanonicalType()) == 0});
  }
}

std::string passing_on_aarch64(const std::vector<Scalar>& scalars, std::uint64_t size) {
  const bool homogeneous =
      !scalars.empty() && size <= 4 * scalars[0].size && std::ranges::all_of(scalars, [&](const Scalar& scalar) {
        return scalar.is_floating && scalar.size == scalars[0].size;
      });
  return homogeneous ? "floating-point registers" : size > 128 ? "memory" : "integer registers";
}

std::string passing_on_x86_64(const std::vector<Scalar>& scalars, std::uint64_t size) {
  if (size > 128 || !std::ranges::all_of(scalars, &Scalar::is_aligned)) return "memory";
  std::vector<std::string> registers;
  for (std::uint64_t start = 0; start < size; start += 64) {
    std::string kind;
    for (const auto& scalar : scalars) {
      if (scalar.offset < start + 64 && scalar.offset + scalar.size > start && kind != "integer") {
        kind = scalar.is_floating ? "floating-point" : "integer";
      }
    }
    if (!kind.empty()) registers.push_back(kind);
  }
  return registers.empty() ? "no registers" : join(registers, " and ") + " registers";
}

}  // namespace

std::string passing_of(const clang::RecordDecl& record) {
  if (!record.canPassInRegisters()) return "address";
  const auto& context = record.getASTContext();
  const auto type = context.getRecordType(&record);
  const std::uint64_t size = context.getTypeSize(type);
  if (size > kLargestInRegisters) return "memory";
  std::vector<Scalar> scalars;
  collect_scalars(context, type, 0, scalars);
  return context.getTargetInfo().getTriple().isAArch64() ? passing_on_aarch64(scalars, size)
                                                         : passing_on_x86_64(scalars, size);
}

}  // namespace abibot
