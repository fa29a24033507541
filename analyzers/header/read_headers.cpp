#include <array>
#include <chrono>

#include <fmt/format.h>
#include <unistd.h>

#include "abibot/error.hpp"
#include "abibot/headers.hpp"
#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/header/read_request.hpp"
#include "analyzers/header/system_headers.hpp"

namespace abibot {
namespace {

/// How many headers of one set may bring Clang down before the whole set is refused.
constexpr int kCrashLimit = 8;
constexpr Limits kClangLimits{.time = std::chrono::seconds(300), .memory_mb = 3072};

std::string file_in_progress(const Descriptor& progress) {
  std::array<char, 4097> path{};
  return pread(progress.get(), path.data(), path.size() - 1, 0) > 0 ? path.data() : "";
}

}  // namespace

HeaderModel read_headers(const HeaderSource& source, const HeaderOptions& options) {
  ReadRequest request{source, options};
  for (int crashes = 0;; ++crashes) {
    const Descriptor progress = open_spool();
    try {
      return decode<HeaderModel>(run_task({.name = "headers",
                                           .request = encode(request),
                                           .program = "abibot-clang",
                                           .limits = kClangLimits,
                                           .access = {readable_folders(source, options)},
                                           .files = {progress.get()}}));
    } catch (const Error& error) {
      const std::string culprit = file_in_progress(progress);
      if (culprit.empty()) throw;
      if (error.kind() != Error::Kind::input || crashes == kCrashLimit ||
          !request.source.unreadable.emplace(culprit, Unreadable{error.what(), Error::Kind::opaque}).second) {
        throw Error(fmt::format("{}: {}", culprit, error.what()),
                    crashes == kCrashLimit ? Error::Kind::limit : error.kind());
      }
    }
  }
}

}  // namespace abibot
