#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "abibot/location.hpp"
#include "analyzers/header/header_files.hpp"

namespace clang {
class Sema;
class SourceLocation;
class SourceManager;
}  // namespace clang

// Runs Clang so that it sees the given files and the system's include folders, and nothing else of the machine.

namespace abibot {

struct ParseRequest {
  /// Paths in the HeaderFiles, which one translation unit includes in this order, each unless it has been entered
  /// already. A source file will do too.
  std::vector<std::string> files;
  /// As `-std` takes it; this also decides the language.
  std::string standard = "gnu++17";
  /// Beside those of the HeaderOptions, from which the platform and the include folders come too.
  std::vector<std::string> defines;
  /// System headers to include first.
  std::vector<std::string> prelude;
  /// If off, function bodies are read: those in the HeaderFiles, and those of the system's templates, which alone can
  /// lead back to them.
  bool skip_bodies = true;
  /// Has the macros evaluated, for `probed_macros`.
  bool probe_macros = false;
  /// Told each of the HeaderFiles that Clang enters or returns to.
  std::function<void(const std::string&)> on_file;
};

struct ParseError {
  /// The place in the HeaderFiles that is nearest to the error, along includes and instantiations; empty if none is.
  Location location;
  std::string message;
  /// The files that include `location.file`, the innermost first.
  std::vector<std::string> includers;
};

/// An include that was not found. It is skipped, and is no ParseError.
struct MissingInclude {
  std::string name;
  Location location;
  std::vector<std::string> includers;
};

struct ParseResult {
  /// The first `kParseErrorLimit` errors.
  std::vector<ParseError> errors;
  std::vector<MissingInclude> missing;
  /// The HeaderFiles that were entered, in that order.
  std::vector<std::string> entered;
  /// For those that another of them included, the first that did.
  ByName<std::string> includers;
  /// Stand-ins took the place of headers of the CUDA toolkit.
  bool has_stand_ins = false;
  /// The first of the request's files that left a brace open or stopped the parser, which spoils all that follows.
  std::string derailed;
};

inline constexpr std::size_t kParseErrorLimit = 20000;

/// Calls `visit` with the finished translation unit, errors or not. The result that it is given is live: errors that
/// `visit` causes, by instantiating templates, are added to it, and are left out of the one that is returned.
ParseResult parse(const HeaderFiles& files, const ParseRequest& request,
                  const std::function<void(clang::Sema&, const ParseResult&)>& visit);

/// The path in the HeaderFiles at which a location is expanded; nothing if it is in the system's headers.
std::optional<std::string> tree_path(const clang::SourceManager& sources, clang::SourceLocation location);

}  // namespace abibot
