#include "bot/sources/sdk/cargo_registry.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "abibot/binding.hpp"
#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/json/json_fields.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

constexpr std::uint64_t kCrateLimit = std::uint64_t{256} << 20;

std::string index_address(const Sources& sources) {
  const std::string& index = sources.config.sources.cargo;
  if (index.empty()) throw Error("no Cargo registry is configured; name one in `sources.cargo`", Error::Kind::refused);
  return without_final_slash(index);
}

/// `1`, `2`, `3/a` or `ab/cd`.
std::string prefix_of(const std::string& name) {
  if (name.size() <= 2) return std::to_string(name.size());
  return name.size() == 3 ? "3/" + name.substr(0, 1) : name.substr(0, 2) + "/" + name.substr(2, 2);
}

/// Only an index that is a folder itself may lead to local files.
std::string registry_file(const Sources& sources, const std::string& address, bool compressed = true) {
  if (is_url(index_address(sources)) || (is_url(address) && !address.starts_with("file://"))) {
    auto response = sources.http.send({.url = address, .limit = kCrateLimit, .compressed = compressed});
    if (!response.ok()) throw response.error();
    refuse_sign_in_page(address, response.body);
    return std::move(response.body);
  }
  const auto path = address.starts_with("file://") ? address.substr(7) : address;
  if (!std::filesystem::exists(path)) throw Error(path + ": not found", Error::Kind::absent);
  return read_file(path, kCrateLimit);
}

std::vector<CrateRelease> parse_crate_index(std::string_view text, const std::string& address) {
  std::vector<CrateRelease> releases;
  int number = 0;
  for (const auto line : split_lines(without_bom(text))) {
    ++number;
    if (trim(line).empty()) continue;
    const auto entry = nlohmann::json::parse(line, nullptr, false);
    const auto version = parse_cargo_version(text_field(entry, "vers"));
    if (!version || text_field(entry, "cksum").size() != 64) {
      throw Error(fmt::format("{}:{}: not an index entry with `vers` and `cksum`", display_url(address), number));
    }
    releases.push_back(
        {*version, lower(text_field(entry, "cksum")), flag_field(entry, "yanked"), text_field(entry, "pubtime")});
    const auto tells = [&](const char* key) { return entry.contains(key) && !entry[key].empty(); };
    if (tells("links") || tells("deps") || tells("features")) releases.back().links = text_field(entry, "links");
  }
  std::ranges::sort(releases, std::greater(), &CrateRelease::version);
  return releases;
}

std::string download_address(const Sources& sources, const std::string& name, const CrateRelease& release) {
  const auto config = index_address(sources) + "/config.json";
  const auto pattern = text_field(nlohmann::json::parse(registry_file(sources, config), nullptr, false), "dl");
  if (pattern.empty()) throw Error(display_url(config) + " has no `dl`");
  auto address = contains(pattern, "{") ? pattern : pattern + "/{crate}/{version}/download";
  for (const auto& [mark, value] : {std::pair{"{crate}", name},
                                    {"{version}", to_string(release.version)},
                                    {"{prefix}", prefix_of(name)},
                                    {"{lowerprefix}", lower(prefix_of(name))},
                                    {"{sha256-checksum}", release.checksum}}) {
    address = replace_all(address, mark, value);
  }
  return address;
}

}  // namespace

std::vector<CrateRelease> registry_releases(const Sources& sources, const std::string& name) {
  if (name.empty() || percent_encode(name) != name || contains(name, "."))
    throw Error(code(name) + " is not a crate's name");
  const auto address = index_address(sources) + "/" + lower(prefix_of(name) + "/" + name);
  const auto key = "cargo-index/1/" + address;
  if (sources.settings.offline && is_url(address)) {
    if (const auto last = sources.cache.get(key)) return parse_crate_index(*last, address);
  }
  const auto text = registry_file(sources, address);
  auto releases = parse_crate_index(text, address);
  sources.cache.put(key, text);
  return releases;
}

FileTree download_crate(const Sources& sources, const std::string& name, const CrateRelease& release) {
  return sources.cache.remember<FileTree>(fmt::format("crate/{}/sha256:{}", kBindingVersion, release.checksum), [&] {
    const auto address = download_address(sources, name, release);
    if (address.starts_with("https://")) sources.http.vouch_for(address);
    auto archive = registry_file(sources, address, false);
    if (const auto digest = sha256_hex(archive); digest != release.checksum) {
      throw Error(
          fmt::format("{} has the checksum {}, but the index says {}", display_url(address), digest, release.checksum));
    }
    return decode<FileTree>(run_task({.name = "crate_archive", .request = std::move(archive)}));
  });
}

}  // namespace abibot
