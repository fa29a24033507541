#include "bot/solve/lock_entry.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {

std::optional<Suggestion> restored_lock_entry(const std::string& file, std::string_view earlier, std::string_view now,
                                              const std::string& name, const std::string& version) {
  constexpr std::string_view kHeading = "[[package]]";
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(earlier, now).in1 - earlier.begin());
  const auto heading = earlier.substr(0, same).rfind(kHeading);
  if (heading == std::string_view::npos) return std::nullopt;
  const auto entry_in = [&](std::string_view text) {
    return text.substr(heading, text.find(kHeading, heading + 1) - heading);
  };
  auto before = entry_in(now);
  auto after = entry_in(earlier);
  const auto lines = split_lines(after);
  if (now.substr(heading + before.size()) != earlier.substr(heading + after.size()) ||
      !has(lines, fmt::format("name = \"{}\"", name)) || !has(lines, fmt::format("version = \"{}\"", version))) {
    return std::nullopt;
  }
  const auto start = now.substr(0, same).rfind('\n') + 1;
  if (start <= heading) return std::nullopt;
  before.remove_prefix(start - heading);
  after.remove_prefix(start - heading);
  for (; !before.empty() && !after.empty() && before.back() == after.back(); after.remove_suffix(1))
    before.remove_suffix(1);
  return Suggestion{{file, static_cast<int>(std::ranges::count(now.substr(0, start), '\n')) + 1, 1},
                    std::string(before),
                    std::string(after)};
}

}  // namespace abibot
