#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace abibot {

/// The most distinct errors that are taken from one paste.
inline constexpr std::size_t kPastedErrorLimit = 1000;

/// One loader or linker error. What the message does not name stays empty.
struct PastedError {
  enum class Kind { symbol, library, version };

  Kind kind = Kind::symbol;
  /// It comes from a linker, not from the loader.
  bool linking = false;
  /// The file that needs something.
  std::string object;
  std::string library;
  std::string version;
  /// Mended if the paste damaged it, and without a version suffix.
  std::string symbol;
  /// `symbol` is spelled as a linker prints it.
  bool demangled = false;
  /// The end of `symbol` is lost.
  bool cut = false;
  /// As in `NamePath::names`.
  std::vector<std::string> names;

  bool operator==(const PastedError&) const = default;
  void serialize(auto& archive) { archive(kind, linking, object, library, version, symbol, demangled, cut, names); }
};

/// The errors in a log or a comment, each once, in order, and at most one past the limit. It demangles in the calling
/// process, so call it from a sandboxed task.
std::vector<PastedError> read_paste(std::string_view pasted);

}  // namespace abibot
