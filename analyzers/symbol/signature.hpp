#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace abibot {

/// A name past one of these is left mangled. A short name can print as gigabytes, so each has its own limit.
inline constexpr std::size_t kMangledLengthLimit = 16384;
inline constexpr std::size_t kDemangledLengthLimit = 262144;
inline constexpr std::size_t kNameDepthLimit = 256;

/// A symbol taken apart. Each part is spelled as LLVM's demangler prints it.
struct Signature {
  /// Such as `vtable for `.
  std::string special;
  /// The namespaces and classes, outermost first, each with its template arguments.
  std::vector<std::string> scope;
  /// With its template arguments and ABI tags.
  std::string name;
  bool function = false;
  std::vector<std::string> parameters;
  /// Such as `const &`.
  std::string qualifiers;
  /// Only a template's symbol has one.
  std::string result;
  /// A C name, which says nothing of its type.
  bool plain = false;

  /// The qualified name.
  std::string entity() const;
  /// The name with its parameters and qualifiers.
  std::string text() const;
};

/// A name that does not start with `_Z` is a C name. Nothing if it is malformed or past a limit.
std::optional<Signature> demangle(std::string_view symbol);

/// Takes apart a name as a linker prints it.
Signature parse_signature(std::string_view text);

/// Fills `scope` and `name` from a qualified name.
void set_qualified_name(Signature& signature, std::string_view qualified);

/// `vector` for `vector[abi:x]<int>`.
std::string_view untagged_name(std::string_view name);

/// With the standard string types under their short names, for reading and for comparing.
std::string short_types(std::string_view text);

}  // namespace abibot
