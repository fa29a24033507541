#include "analyzers/crate/type_match.hpp"

#include <array>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/lookup.hpp"

namespace abibot {
namespace {

constexpr int kAliasStepLimit = 16;
constexpr int kMatchDepthLimit = 4;

/// A number or an address. `bits` is 0 for anything else.
struct Width {
  std::uint64_t bits = 0;
  bool floating = false;

  bool operator==(const Width&) const = default;
};

/// On 64-bit Linux.
Width width_of(const RustType& type) {
  using Kind = RustType::Kind;
  if (type.kind == Kind::pointer || type.kind == Kind::function) return {64};
  static const std::array<std::pair<Width, std::vector<std::string_view>>, 6> kNames = {{
      {{8}, split_words("u8 i8 bool c_char c_schar c_uchar")},
      {{16}, split_words("u16 i16 c_short c_ushort")},
      {{32}, split_words("u32 i32 c_int c_uint")},
      {{64}, split_words("u64 i64 usize isize c_long c_ulong c_longlong c_ulonglong size_t ssize_t NonNull")},
      {{32, true}, split_words("f32 c_float")},
      {{64, true}, split_words("f64 c_double")},
  }};
  for (const auto& [width, names] : kNames) {
    if (type.kind == Kind::named && has(names, type.name)) return width;
  }
  return {};
}

Width width_of(const Type& type) {
  using Kind = Type::Kind;
  if (type.kind == Kind::pointer || type.kind == Kind::reference) return {64};
  const bool number = type.kind == Kind::integer || type.kind == Kind::enumeration || type.kind == Kind::floating;
  return number ? Width{type.bits, type.kind == Kind::floating} : Width();
}

}  // namespace

const RustType& TypeMatch::resolved(const RustType& type) const {
  constexpr std::array<std::string_view, 4> kWrappers = {"Option", "MaybeUninit", "ManuallyDrop", "UnsafeCell"};
  const RustType* now = &type;
  for (int step = 0; step < kAliasStepLimit && now->kind == RustType::Kind::named; ++step) {
    const RustType* next =
        has(kWrappers, now->name) && !now->parts.empty() ? now->parts.data() : find_in(rust.aliases, now->name);
    if (next == nullptr) break;
    now = next;
  }
  return *now;
}

bool TypeMatch::differ(const RustType& declared, TypeId id, int depth) const {
  const RustType& type = resolved(declared);
  const Type& real = sdk.type(id);
  if (depth == kMatchDepthLimit) return false;
  if (type.kind == RustType::Kind::array && real.kind == Type::Kind::array) {
    const auto length = parse_unsigned(replace_all(type.name, "usize", ""));
    const std::uint64_t element = width_of(resolved(type.parts.at(0))).bits;
    return length && element != 0 && real.bits != 0 && *length != 0 && *length * element != real.bits;
  }
  if (width_of(type).bits == 0 || width_of(real).bits == 0) return false;
  if (width_of(type) != width_of(real)) return true;
  const Type* target = pointee(sdk, real);
  if (target == nullptr) return false;
  if (type.kind == RustType::Kind::function) {
    return target->kind == Type::Kind::function && !target->name.ends_with("...") &&
           !signature_fault(type, target->parts, depth + 1).empty();
  }
  // A pointer to bytes is a pointer to anything, and so in practice is a pointer to a pointer.
  if (type.kind != RustType::Kind::pointer || target->kind == Type::Kind::pointer) return false;
  const RustType& inner = resolved(type.parts.at(0));
  return inner.kind == RustType::Kind::named && width_of(inner).bits > 8 && width_of(*target).bits > 8 &&
         differ(type.parts.at(0), real.parts.front(), depth + 1);
}

std::string TypeMatch::value_fault(const RustType& declared, TypeId id, std::string_view role) const {
  if (!differ(declared, id)) return {};
  return fmt::format("{} as {}, but the SDK's has {}", code(shorten(to_string(declared), 120)), role,
                     code(shorten(sdk.type(id).spelled, 120)));
}

std::string TypeMatch::signature_fault(const RustType& declared, const std::vector<TypeId>& parts, int depth) const {
  if (declared.kind != RustType::Kind::function || parts.empty()) return {};
  if (!declared.is_variadic && declared.parts.size() != parts.size())
    return fmt::format("{}, but the SDK's takes {}", counted(declared.parts.size() - 1, "parameter"), parts.size() - 1);
  for (std::size_t i = 0; i < std::min(declared.parts.size(), parts.size()); ++i) {
    const bool invented =
        i == 0 && sdk.type(parts[0]).kind == Type::Kind::none && width_of(resolved(declared.parts[0])).bits != 0;
    if (!invented && !differ(declared.parts[i], parts[i], depth)) continue;
    return fmt::format("{} as {}, but the SDK's has {}", code(shorten(to_string(declared.parts[i]), 120)),
                       i == 0 ? "its result" : fmt::format("parameter {}", i),
                       code(shorten(sdk.type(parts[i]).spelled, 120)));
  }
  return {};
}

}  // namespace abibot
