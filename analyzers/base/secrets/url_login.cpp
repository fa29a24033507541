#include "analyzers/base/secrets/url_login.hpp"

#include <algorithm>
#include <cctype>

#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool is_letter(char c) {
  return std::isalpha(static_cast<unsigned char>(c)) != 0;
}

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

std::string_view leading_name(std::string_view text, std::string_view marks) {
  const auto fits = [&](char c) { return is_letter(c) || is_digit(c) || marks.find(c) != kNowhere; };
  return {text.begin(), std::ranges::find_if_not(text, fits)};
}

/// The first colon that is no part of a `${NAME:-value}`.
std::size_t separating_colon(std::string_view authority) {
  int depth = 0;
  for (std::size_t i = 0; i < authority.size(); ++i) {
    depth += authority[i] == '{' ? 1 : authority[i] == '}' ? -1 : 0;
    if (authority[i] == ':' && depth <= 0) return i;
  }
  return kNowhere;
}

bool starts_with_port(std::string_view text) {
  constexpr std::size_t kLongestPort = 5;
  const auto word = leading_name(text, "");
  if (word.empty()) return text.empty() || contains("/${<`\"'", text.substr(0, 1));
  return lower(word) == "port" || (word.size() <= kLongestPort && std::ranges::all_of(word, is_digit));
}

/// The last `@` from `from` on that a host follows, unless it ends the name of a git repository.
std::size_t last_at_before_host(std::string_view text, std::size_t from) {
  for (auto at = text.rfind('@'); at != kNowhere && at > from; at = text.rfind('@', at - 1)) {
    if (starts_with_host(text.substr(at + 1)) && !text.substr(0, at).ends_with(".git")) return at;
  }
  return kNowhere;
}

/// Where the password that follows the colon ends; nowhere if what follows is a port or a path.
std::size_t end_of_password(std::string_view text, std::string_view authority, std::size_t colon, bool web) {
  const auto user = text.substr(0, colon);
  const auto after = text.substr(colon + 1);
  const auto before_host = last_at_before_host(text, colon);
  if (const auto at = authority.rfind('@'); at != kNowhere && at > colon) {
    if (text.substr(at).starts_with("@sha256:")) return kNowhere;
    const auto host = authority.substr(at + 1);
    const bool well_formed = starts_with_host(host) && std::ranges::count(host, ':') <= 1;
    return well_formed || before_host == kNowhere ? at : before_host;
  }
  const bool after_host = starts_with_host(user.substr(user.rfind('@') + 1));
  if (starts_with_port(after)) return after_host ? kNowhere : before_host;
  if (before_host != kNowhere || !web || (after_host && contains(after, "/"))) return before_host;
  return std::min(text.find('@', colon), text.find_last_not_of("`\"',;") + 1);
}

}  // namespace

bool starts_with_host(std::string_view text) {
  if (text.starts_with('[') || text.starts_with('$')) return true;
  auto name = leading_name(text, ".-");
  const auto after = text.substr(name.size());
  if (name == "sha256" || name.empty()) return false;
  if (name == "localhost" || (after.size() > 1 && after[0] == ':' && is_digit(after[1]))) return true;
  name = name.substr(0, name.find_last_not_of('.') + 1);
  const auto dots = std::ranges::count(name, '.');
  const auto last = name.substr(name.rfind('.') + 1);
  return (dots > 0 && last.size() > 1 && std::ranges::all_of(last, is_letter)) || (dots == 3 && is_digit(name[0]));
}

std::optional<UrlLogin> find_url_login(std::string_view url) {
  const auto scheme_end = url.find("://");
  if (scheme_end == kNowhere) return std::nullopt;
  const auto offset = scheme_end + 3;
  const auto text = url.substr(offset, url.find_first_of(" \t\r\n", offset) - offset);
  const auto authority = text.substr(0, text.find_first_of("/?#"));
  const auto colon = separating_colon(authority);
  const auto user = authority.substr(0, colon);
  if (colon != kNowhere && leading_name(user, "._-+%@~!*=$(){}:") == user) {
    const auto scheme = lower(url.substr(0, scheme_end));
    const auto end = end_of_password(text, authority, colon, scheme.ends_with("http") || scheme.ends_with("https"));
    if (end != kNowhere) {
      const bool has_at = text.substr(end).starts_with('@');
      return UrlLogin{offset, text.substr(0, end + (has_at ? 1 : 0)), user, text.substr(colon + 1, end - colon - 1)};
    }
  }
  const auto at = authority.rfind('@');
  if (at == kNowhere || authority.substr(at).starts_with("@sha256:")) return std::nullopt;
  if (colon < at) return UrlLogin{offset, text.substr(0, at + 1), user, text.substr(colon + 1, at - colon - 1)};
  return UrlLogin{offset, text.substr(0, at + 1), text.substr(0, at)};
}

}  // namespace abibot
