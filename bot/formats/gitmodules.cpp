#include "bot/formats/gitmodules.hpp"

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {

std::vector<Submodule> read_submodules(const Files& files) {
  std::vector<Submodule> found;
  if (files.submodules().empty()) return found;
  std::string_view text;
  try {
    text = files.text(".gitmodules");
  } catch (const Error&) {
    return found;
  }
  int number = 0;
  for (const auto line : split_lines(text)) {
    ++number;
    if (trim(line).starts_with('[')) found.emplace_back();
    const auto sign = line.find('=');
    if (found.empty() || sign == std::string_view::npos) continue;
    const std::string key = lower(trim(line.substr(0, sign)));
    const std::string value = replace_all(trim(line.substr(sign + 1)), "\"", "");
    if (key == "path") found.back().path = resolve_path("", value).value_or("");
    if (key != "url") continue;
    found.back().url = value;
    found.back().location = {".gitmodules", number};
  }
  std::erase_if(found,
                [&](const Submodule& entry) { return entry.url.empty() || !files.submodules().contains(entry.path); });
  for (Submodule& entry : found) entry.commit = files.submodules().at(entry.path);
  return found;
}

}  // namespace abibot
