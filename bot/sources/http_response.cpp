#include <algorithm>
#include <ctime>

#include <curl/curl.h>
#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/sources/http.hpp"
#include "bot/sources/url.hpp"

namespace abibot {

std::string HttpResponse::header(const std::string& name) const {
  const auto found = headers.find(lower(name));
  return found != headers.end() ? found->second : "";
}

std::string HttpResponse::next_page() const {
  const std::string links = header("link");
  for (const auto link : split(links, '<')) {
    const auto end = link.find('>');
    const auto parameters = link.substr(std::min(end, link.size()));
    if (contains(parameters, "rel=\"next\"") || contains(parameters, "rel=next"))
      return resolve_url(url, std::string(link.substr(0, end)));
  }
  return {};
}

HttpResponse::Part HttpResponse::part() const {
  if (status != 206) {
    const auto size = parse_unsigned(header("content-length"));
    return {{0, size.value_or(ByteRange::kToEnd)}, size};
  }
  // `bytes FIRST-LAST/SIZE`
  const auto spaced = replace_all(replace_all(header("content-range"), "-", " "), "/", " ");
  const auto words = split_words(spaced);
  const auto first = words.size() == 4 ? parse_unsigned(words[1]) : std::nullopt;
  const auto last = words.size() == 4 ? parse_unsigned(words[2]) : std::nullopt;
  if (!first || !last || *last < *first) {
    throw Error(display_url(url) + ": the server does not say which range it sends", Error::Kind::unavailable);
  }
  return {{*first, *last - *first + 1}, parse_unsigned(words[3])};
}

std::optional<std::chrono::seconds> HttpResponse::retry_after() const {
  constexpr std::uint64_t kDay = 86400;
  const auto value = header("retry-after");
  if (const auto seconds = parse_unsigned(value)) return std::chrono::seconds(std::min(*seconds, kDay));
  const auto date = curl_getdate(value.c_str(), nullptr);
  if (date < 0) return std::nullopt;
  return std::chrono::seconds(std::max<std::time_t>(date - std::time(nullptr), 0));
}

Error HttpResponse::error() const {
  const auto described = [&](std::string_view cause, Error::Kind kind, const std::string& advice = {}) {
    return Error(
        fmt::format("{}: {} (HTTP {}){}{}", display_url(url), cause, status, advice.empty() ? "" : "; ", advice), kind);
  };
  if (status == 404 || status == 410) return described("not found", Error::Kind::absent);
  const auto wait = retry_after();
  if (status == 429 || (status == 403 && (wait || header("x-ratelimit-remaining") == "0"))) {
    return described("the server's rate limit is reached", Error::Kind::unavailable,
                     wait ? fmt::format("try again in {} s", wait->count()) : "");
  }
  if (status == 401) {
    return described("the server wants a login, or refused the one given", Error::Kind::refused, how_to_log_in(url));
  }
  if (status == 403 || status == 451) return described("access is forbidden", Error::Kind::refused, how_to_log_in(url));
  if (status == 407) return described("the proxy wants a login", Error::Kind::refused);
  return described(status >= 500 ? "the server failed" : "the server refused the request", Error::Kind::unavailable);
}

std::string how_to_log_in(const std::string& url) {
  return fmt::format("the operator can give a login with `credentials: [{{host: \"{}\", secret_env: NAME}}]`",
                     parse_url(url).authority());
}

void refuse_sign_in_page(const std::string& url, std::string_view body) {
  if (!trim(without_bom(body)).starts_with('<')) return;
  throw Error(fmt::format("{} is a web page, as for signing in; {}", display_url(url), how_to_log_in(url)),
              Error::Kind::refused);
}

}  // namespace abibot
