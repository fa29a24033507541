#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/headers.hpp"

namespace abibot {

inline constexpr std::uint64_t kHeaderSizeLimit = std::uint64_t{32} << 20;
inline constexpr std::size_t kHeaderCountLimit = 200000;

/// A HeaderSource as a compiler should see it: `version.h.in` stands in for `version.h`, and nothing outside the source
/// can be reached. Both arguments must outlive it.
class HeaderFiles {
 public:
  HeaderFiles(const HeaderSource& source, const HeaderOptions& options);

  const HeaderOptions& options() const { return options_; }

  /// Null if there is no such file. An unreadable one holds an `#error` with the reason.
  const std::string* read(const std::string& path) const;
  /// Why a file is unreadable, if it is.
  std::optional<Unreadable> refusal(const std::string& path) const;
  bool is_public(std::string_view path) const;
  /// The umbrella headers, else all public ones.
  std::vector<std::string> entries() const;
  /// The file that `#include <name>` most likely means: one whose path ends so, public ones and near ones first.
  std::optional<std::string> find(std::string_view name) const;

 private:
  std::optional<std::string> load(const std::string& path) const;
  /// Notes the refusal, and gives the text that stands in for the file.
  std::string refuse(const std::string& path, const Unreadable& cause) const;
  /// Full paths by file name.
  const std::multimap<std::string, std::string, std::less<>>& index() const;

  const HeaderSource& source_;
  const HeaderOptions& options_;
  mutable std::map<std::string, std::optional<std::string>> loaded_;
  mutable ByName<Unreadable> refusals_;
  mutable std::optional<std::multimap<std::string, std::string, std::less<>>> index_;
};

/// The header-like files below a folder, as sorted relative paths.
std::vector<std::string> list_header_files(const std::string& folder);

}  // namespace abibot
