#include "analyzers/base/secrets/shapes.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "analyzers/base/secrets/url_login.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

using Secrets = std::vector<std::string_view>;

constexpr auto kAbsent = std::string_view::npos;
/// No login, name or token is looked for further than this, which keeps the search linear.
constexpr std::size_t kLongestToken = 8192;
constexpr std::size_t kLongestName = 256;
constexpr std::string_view kUrlEnds = " \t\r\n\"'`<>|\\,;)]";

bool is_alphanumeric(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0;
}

/// The start of the text, as far as it has only letters, digits and `marks`.
std::string_view leading_token(std::string_view text, std::string_view marks) {
  text = text.substr(0, kLongestToken);
  const auto fits = [&](char c) { return is_alphanumeric(c) || marks.find(c) != kAbsent; };
  return {text.begin(), std::ranges::find_if_not(text, fits)};
}

bool has_any_of(std::string_view text, char first, char last) {
  return std::ranges::any_of(text, [&](char c) { return c >= first && c <= last; });
}

bool has_letter_and_digit(std::string_view text) {
  return has_any_of(text, '0', '9') && (has_any_of(text, 'a', 'z') || has_any_of(text, 'A', 'Z'));
}

bool ends_with_any(std::string_view text, std::initializer_list<std::string_view> ends) {
  return std::ranges::any_of(ends, [&](std::string_view end) { return text.ends_with(end); });
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

/// `$NAME`, `${NAME}`, `$(command)`, `{{ name }}`, `<name>`, `%s`, or what is concealed already.
bool is_placeholder(std::string_view value) {
  value.remove_prefix(std::min(value.find_first_not_of("\"'\\"), value.size()));
  value = value.substr(0, value.find_last_not_of("\"'\\") + 1);
  if (value.starts_with('$') && leading_token(value.substr(1), "_").size() + 1 == value.size()) return true;
  const auto starts = [&](std::string_view start) { return value.starts_with(start); };
  return std::ranges::any_of(std::array{"${", "$(", "{", "<", "&lt;", "(secret"}, starts) || value == "%s" ||
         value.find_first_not_of('*') == kAbsent;
}

/// Whether a run of letters and digits is too mixed to be a word or a name with a version.
bool is_random_run(std::string_view run) {
  const bool both_cases = has_any_of(run, 'a', 'z') && has_any_of(run, 'A', 'Z');
  if (both_cases && has_any_of(run, '0', '9') && run.size() >= 10) return true;
  std::size_t humps = 0;
  for (std::size_t i = 1; i < run.size(); ++i) humps += run[i - 1] >= 'a' && run[i] <= 'Z' ? 1 : 0;
  return run.size() >= 16 && (both_cases ? humps >= 4 : has_letter_and_digit(run));
}

bool looks_like_token(std::string_view word) {
  constexpr std::size_t kUuidSize = 36;
  if (word.empty() || leading_token(word, "_-=") != word) return false;
  const bool is_hex = word.find_first_not_of("0123456789abcdef-") == kAbsent;
  if (is_hex && word.size() == kUuidSize && std::ranges::count(word, '-') == 4) return true;
  const auto spaced = replace_all(replace_all(word, "_", " "), "-", " ");
  return std::ranges::any_of(split_words(spaced), is_random_run);
}

/// Stricter, for any URL: letters of either case and digits take turns more often than in any name.
bool is_surely_token(std::string_view word) {
  const auto class_of = [](char c) { return c <= '9' ? 0 : c <= 'Z' ? 1 : 2; };
  std::size_t turns = 0;
  for (std::size_t i = 1; i < word.size(); ++i) turns += class_of(word[i - 1]) != class_of(word[i]) ? 1 : 0;
  return word.size() >= 16 && leading_token(word, "") == word && has_any_of(word, 'A', 'Z') && 2 * turns >= word.size();
}

/// Indexes file their wheels under a commit or a digest; PyPI splits four digits off the latter.
bool is_commit_or_digest(std::string_view segment) {
  return (segment.size() == 40 || segment.size() == 60 || segment.size() == 64) &&
         segment.find_first_not_of("0123456789abcdef") == kAbsent;
}

/// `before` is the text in front of the URL, and `address` runs from its host to the end of its path.
bool is_package_source(std::string_view before, std::string_view address) {
  const auto lead = lower(before.substr(before.size() - std::min<std::size_t>(before.size(), 40)));
  const auto where = lower(address);
  return contains_any(where, {"simple", "pypi", "whl", "wheel", "conda", "cargo", "index", "fury.io", "cloudsmith"}) ||
         contains_any(lead, {"index", "find-links", "find_links", "-i ", "-f ", "channel"});
}

void find_path_tokens(std::string_view before, std::string_view address, Secrets& found) {
  if (address.starts_with("github.com/")) return;
  const bool package_source = is_package_source(before, address);
  const auto segments = split(address, '/');
  for (std::size_t i = 1; i < segments.size(); ++i) {
    const auto segment = segments[i];
    const bool announced = (segments[i - 1] == "t" || segments[i - 1] == "token" || segments[i - 1] == "priv") &&
                           leading_token(segment, "_-") == segment && has_letter_and_digit(segment);
    if ((announced && segment.size() >= 10) || is_surely_token(segment) ||
        (package_source && looks_like_token(segment) && !is_commit_or_digest(segment))) {
      found.push_back(segment);
    }
  }
}

void find_in_urls(std::string_view text, Secrets& found) {
  for (auto mark = text.find("://"); mark != kAbsent;) {
    const auto next = text.find("://", mark + 3);
    const auto start = mark - std::min<std::size_t>(mark, 5);
    // The scheme's last letters are enough to tell a web address.
    const auto scheme = text.substr(start, mark - start);
    auto url = text.substr(start, std::clamp(next - start, kLongestName, kLongestToken));
    if (const auto slash = scheme.rfind('/'); slash != kAbsent) url.remove_prefix(slash + 1);
    auto address = url.substr(url.find("://") + 3);
    if (const auto login = find_url_login(url)) {
      if (!is_placeholder(login->password)) found.push_back(login->password);
      if (looks_like_token(login->user)) found.push_back(login->user);
      address.remove_prefix(login->text.size());
    }
    address = address.substr(0, std::min(address.find_first_of(kUrlEnds), address.find_first_of("?#")));
    find_path_tokens(text.substr(0, mark), address, found);
    mark = next;
  }
}

/// `user:password@host/path`, whose scheme is missing or misspelled.
void find_bare_logins(std::string_view text, Secrets& found) {
  for (auto at = text.find('@'); at != kAbsent; at = text.find('@', at + 1)) {
    const auto host = leading_token(text.substr(at + 1, kLongestName), ".-:");
    if (!starts_with_host(host) || !text.substr(at + 1 + host.size()).starts_with('/')) continue;
    auto word = text.substr(at - std::min(at, kLongestName), std::min(at, kLongestName));
    word.remove_prefix(word.find_last_of(" \t\r\n`\"") + 1);
    if (contains(word, "://") || contains(word, "::")) continue;
    auto colon = word.find(':');
    if (colon != kAbsent && word.substr(colon + 1).starts_with('/')) colon = word.find(':', colon + 1);
    if (colon != kAbsent && !is_placeholder(word.substr(colon + 1))) found.push_back(word.substr(colon + 1));
  }
}

bool is_secret_name(const std::string& name) {
  return ends_with_any(name, {"token", "password", "passwd", "secret", "api_key", "api-key", "apikey", "access_key"});
}

bool is_secret_value(std::string_view value) {
  return value.size() >= 8 && has_letter_and_digit(value) && is_alphanumeric(value[0]);
}

void find_assignments(std::string_view text, Secrets& found) {
  for (auto equals = text.find('='); equals != kAbsent; equals = text.find('=', equals + 1)) {
    const auto before = text.substr(equals - std::min(equals, kLongestName), std::min(equals, kLongestName));
    const auto in_name = [](char c) { return is_alphanumeric(c) || c == '_' || c == '-'; };
    const auto lead = before.substr(0, before.rend() - std::find_if_not(before.rbegin(), before.rend(), in_name));
    const auto name = lower(before.substr(lead.size()));
    const bool in_query = ends_with_any(lead, {"?", "&", "&amp;"});
    const bool signs = name == "sig" || name == "key" || ends_with_any(name, {"signature", "credential"});
    if (!is_secret_name(name) && !(in_query && signs)) continue;
    auto value = text.substr(equals + 1, kLongestToken);
    if (!in_query && (value.starts_with('"') || value.starts_with('\''))) value.remove_prefix(1);
    value = value.substr(0, std::min(value.find_first_of(kUrlEnds), value.find_first_of(in_query ? "&#" : "&(")));
    if (in_query ? !is_placeholder(value) : is_secret_value(value)) found.push_back(value);
    equals += value.size();
  }
}

void find_prefixed_tokens(std::string_view text, Secrets& found) {
  struct Prefix {
    std::string_view text;
    /// The least that follows it.
    std::size_t size;
  };
  constexpr std::array<Prefix, 11> kPrefixes = {{{"ghp_", 30},
                                                 {"gho_", 30},
                                                 {"ghs_", 30},
                                                 {"ghu_", 30},
                                                 {"ghr_", 30},
                                                 {"github_pat_", 30},
                                                 {"glpat-", 20},
                                                 {"pypi-Ag", 30},
                                                 {"hf_", 30},
                                                 {"nvapi-", 30},
                                                 {"dckr_pat_", 20}}};
  for (const auto& [prefix, size] : kPrefixes) {
    for (auto at = text.find(prefix); at != kAbsent; at = text.find(prefix, at + 1)) {
      if (at > 0 && (is_alphanumeric(text[at - 1]) || text[at - 1] == '_')) continue;
      const auto rest =
          leading_token(text.substr(at + prefix.size()), prefix.starts_with("gh") || prefix == "hf_" ? "" : "_-");
      if (rest.size() < size) continue;
      found.push_back(text.substr(at, prefix.size() + rest.size()));
      at += rest.size();
    }
  }
}

void find_announced_tokens(std::string_view text, Secrets& found) {
  for (const std::string_view lead : {"Bearer ", "Authorization: token ", "Authorization: Basic ", "--password "}) {
    for (auto at = text.find(lead); at != kAbsent; at = text.find(lead, at + 1)) {
      const auto value = leading_token(text.substr(at + lead.size()), "_-.+/=~");
      if (is_secret_value(value)) found.push_back(value);
    }
  }
}

/// curl's `-u user:password`.
void find_login_options(std::string_view text, Secrets& found) {
  for (const std::string_view option : {" -u ", " --user "}) {
    for (auto at = text.find(option); at != kAbsent; at = text.find(option, at + 1)) {
      auto rest = text.substr(at + option.size(), kLongestName);
      if (rest.starts_with('"') || rest.starts_with('\'')) rest.remove_prefix(1);
      rest.remove_prefix(leading_token(rest, "._-@${}").size());
      if (!rest.starts_with(':')) continue;
      const auto password = rest.substr(1, rest.find_first_of(" \t\r\n\"'`") - 1);
      if (is_secret_value(password)) found.push_back(password);
    }
  }
}

}  // namespace

std::vector<std::string_view> secrets_by_shape(std::string_view text) {
  Secrets found;
  find_in_urls(text, found);
  find_bare_logins(text, found);
  find_assignments(text, found);
  find_prefixed_tokens(text, found);
  find_announced_tokens(text, found);
  find_login_options(text, found);
  return found;
}

bool is_secret_setting(std::string_view name, std::string_view value) {
  return is_secret_value(value) && !contains(value, " ") && is_secret_name(lower(name));
}

}  // namespace abibot
