#include "analyzers/base/secrets/secrets.hpp"

#include <algorithm>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <vector>

#include <nlohmann/json.hpp>
#include <unistd.h>

#include "analyzers/base/secrets/shapes.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

constexpr std::size_t kShortestSecret = 8;

struct KnownSecrets {
  std::shared_mutex mutex;
  std::set<std::string> values;
};

KnownSecrets& known_secrets() {
  static KnownSecrets known;
  return known;
}

/// How many bytes at the front of the text spell the byte: itself, or its escape in a URL, Markdown or HTML. 0 if none.
std::size_t spelling_size(std::string_view text, char byte) {
  const std::string_view entity = byte == '&' ? "&amp;" : byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : "";
  if (!entity.empty() && text.starts_with(entity)) return entity.size();
  if (text.size() >= 3 && text[0] == '%' && parse_unsigned(text.substr(1, 2), 16) == static_cast<unsigned char>(byte)) {
    return 3;
  }
  if (text.size() >= 2 && text[0] == '\\' && text[1] == byte) return 2;
  return text.starts_with(byte) ? 1 : 0;
}

void find_spellings(std::string_view text, std::string_view secret, std::vector<std::string_view>& found) {
  if (secret.size() < kShortestSecret) return;
  for (auto at = text.find(secret); at != std::string_view::npos; at = text.find(secret, at + secret.size())) {
    found.push_back(text.substr(at, secret.size()));
  }
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != secret[0] && text[at] != '%' && text[at] != '&' && text[at] != '\\') continue;
    std::size_t end = at;
    const auto spelled = [&](char byte) {
      const auto size = spelling_size(text.substr(end), byte);
      end += size;
      return size > 0;
    };
    if (std::ranges::all_of(secret, spelled)) found.push_back(text.substr(at, end - at));
  }
}

/// `secrets` are views into the text.
std::string with_concealed(std::string_view text, std::vector<std::string_view> secrets) {
  std::ranges::sort(secrets, {}, [](std::string_view secret) { return secret.data(); });
  std::string result;
  std::size_t done = 0;
  for (const auto secret : secrets) {
    const auto start = static_cast<std::size_t>(secret.data() - text.data());
    if (start >= done) result.append(text.substr(done, start - done)).append(kConcealed);
    done = std::max(done, start + secret.size());
  }
  return result.append(text.substr(done));
}

/// The text must be well-formed JSON. Only the strings that change are written anew, so its layout stays.
std::string conceal_json(std::string_view text) {
  std::string result;
  std::string key;
  for (auto open = text.find('"'); open != std::string_view::npos; open = text.find('"')) {
    auto close = open + 1;
    while (text[close] != '"') close += text[close] == '\\' ? 2 : 1;
    const auto between = text.substr(0, open);
    const auto literal = text.substr(open, close + 1 - open);
    auto value = contains(literal, "\\") ? nlohmann::json::parse(literal).get<std::string>()
                                         : std::string(literal.substr(1, literal.size() - 2));
    const auto concealed =
        trim(between) == ":" && is_secret_setting(key, value) ? std::string(kConcealed) : conceal(value);
    result.append(between).append(
        concealed == value ? std::string(literal)
                           : nlohmann::json(concealed).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    key = std::move(value);
    text.remove_prefix(close + 1);
  }
  return result.append(text);
}

}  // namespace

void keep_secret(std::string_view value) {
  const std::lock_guard lock(known_secrets().mutex);
  for (const auto line : split_lines(value)) {
    // The frame of a PEM key is the same in all.
    if (trim(line).size() >= kShortestSecret && !line.starts_with("-----")) known_secrets().values.emplace(trim(line));
  }
}

void keep_secrets_in(std::string_view text) {
  for (const auto secret : secrets_by_shape(text)) {
    // A password such as `postgres` is a word of ordinary text too; its place in a URL still gives it away.
    if (secret.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") != std::string_view::npos) {
      keep_secret(percent_decode(secret));
    }
  }
}

void keep_secrets_of_environment() {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view setting = *variable;
    const auto name = setting.substr(0, setting.find('='));
    const auto value = setting.substr(std::min(name.size() + 1, setting.size()));
    if (is_secret_setting(name, value)) keep_secret(value);
    if (lower(name).ends_with("_proxy")) keep_secrets_in(value);
  }
}

std::string conceal(std::string_view text) {
  auto secrets = secrets_by_shape(text);
  const std::shared_lock lock(known_secrets().mutex);
  for (const auto& value : known_secrets().values) find_spellings(text, value, secrets);
  return with_concealed(text, std::move(secrets));
}

std::string conceal_output(std::string_view text) {
  return nlohmann::json::accept(text) ? conceal_json(text) : conceal(text);
}

std::string without_secret(std::string_view text, std::string_view secret) {
  std::vector<std::string_view> found;
  find_spellings(text, secret, found);
  return with_concealed(text, std::move(found));
}

}  // namespace abibot
