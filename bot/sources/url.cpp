#include "bot/sources/url.hpp"

#include <memory>

#include <curl/curl.h>
#include <fmt/format.h>

#include "abibot/error.hpp"
#include "analyzers/base/secrets/url_login.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

/// libcurl's own parser, so that the host which is checked is the host which is contacted.
class ParsedUrl {
 public:
  explicit ParsedUrl(const std::string& url) { follow(url); }

  void follow(const std::string& reference) {
    const auto failure = contains(reference, {"\0", 1}) ? CURLUE_MALFORMED_INPUT
                                                        : curl_url_set(handle_.get(), CURLUPART_URL,
                                                                       replace_all(reference, " ", "%20").c_str(), 0);
    if (failure != CURLUE_OK) {
      throw Error(fmt::format("{} is not a valid URL: {}", display_url(reference), lower(curl_url_strerror(failure))));
    }
  }

  std::string get(CURLUPart part, unsigned flags = 0) const {
    char* text = nullptr;
    curl_url_get(handle_.get(), part, &text, flags);
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return text != nullptr ? text : "";
  }

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle_{curl_url(), curl_url_cleanup};
};

}  // namespace

bool is_url(std::string_view text) {
  const auto end = text.find("://");
  return end != std::string_view::npos && end > 0 && text.find('/') > end;
}

bool is_archive_url(std::string_view text) {
  const std::string_view path = text.substr(0, text.find_first_of("?#"));
  for (const char* ending : {".zip", ".tar", ".tgz", ".txz", ".tar.gz", ".tar.xz", ".tar.bz2", ".tar.zst"}) {
    if (path.ends_with(ending)) return is_url(text);
  }
  return false;
}

Url parse_url(const std::string& url) {
  const auto scheme = lower(url.substr(0, url.find("://")));
  if (scheme != "http" && scheme != "https") throw Error(display_url(url) + " is not an http or https URL");
  if (const auto login = find_url_login(url); login && login->text.find_first_of("/?#") != std::string_view::npos) {
    throw Error(display_url(url) + " is not a valid URL: its password must be percent-encoded");
  }
  const ParsedUrl parsed(url);
  return {scheme, lower(parsed.get(CURLUPART_HOST)), parsed.get(CURLUPART_PORT, CURLU_DEFAULT_PORT),
          parsed.get(CURLUPART_PATH)};
}

std::string resolve_url(const std::string& base, const std::string& reference) {
  ParsedUrl parsed(base);
  if (!reference.empty()) parsed.follow(reference);
  return parsed.get(CURLUPART_URL);
}

std::string without_final_slash(std::string_view url) {
  return std::string(url.substr(0, url.find_last_not_of('/') + 1));
}

std::string display_url(std::string_view url) {
  std::string text(url);
  if (const auto login = find_url_login(url)) text.erase(login->offset, login->text.size());
  return text.substr(0, text.find_first_of("?#"));
}

bool host_matches(std::string_view pattern, const Url& url) {
  if (pattern == "*") return true;
  const auto wanted = lower(pattern);
  const auto matches = [&](const std::string& name) {
    return wanted.starts_with("*.") ? name.ends_with(wanted.substr(1)) : name == wanted;
  };
  return matches(url.host + ":" + url.port) || ((url.port == "443" || url.port == "80") && matches(url.host));
}

}  // namespace abibot
