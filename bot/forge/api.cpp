#include "bot/forge/api.hpp"

#include <algorithm>
#include <ctime>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analyzers/base/secrets/secrets.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/forge/payload.hpp"
#include "bot/forge/session.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

using nlohmann::json;
using std::chrono::seconds;
using std::chrono::steady_clock;

constexpr int kTries = 3;
/// No rate limit is believed to last longer.
constexpr std::uint64_t kLongestLimit = 3600;

HttpPolicy api_policy(const ForgeOptions& options, const std::stop_token& stop) {
  const Url url = parse_url(options.api_url);
  // A forge's rate limit holds for all of an account's jobs, so the session waits it out and not one Http.
  return {.offline = options.offline, .hosts = {url.host + ":" + url.port}, .stop = stop, .longest_wait = {}};
}

/// The forge's own words for a refusal.
std::string refusal(const HttpResponse& response) {
  const json body = json::parse(response.body, nullptr, false);
  std::string text = text_field(body, "message");
  for (const json& error : field(body, "errors")) {
    const std::string detail = error.is_string() ? error.get<std::string>() : text_field(error, "message");
    if (!detail.empty()) text += "; " + detail;
  }
  return text;
}

/// How long the response asks us to stay away; zero if it does not.
seconds demanded_wait(const HttpResponse& response, int& strikes) {
  if (response.status != 403 && response.status != 429 && response.status != 503) return {};
  const auto bounded = [](std::uint64_t count) { return seconds(std::clamp<std::uint64_t>(count, 1, kLongestLimit)); };
  if (const auto after = parse_unsigned(response.header("retry-after"))) return bounded(*after);
  const auto reset = parse_unsigned(response.header("x-ratelimit-reset"));
  if (reset && response.header("x-ratelimit-remaining") == "0") {
    const auto now = static_cast<std::uint64_t>(std::time(nullptr));
    return bounded(std::max(*reset, now) - now + 1);
  }
  if (response.status != 429 && !contains(lower(refusal(response)), "rate limit")) return {};
  return bounded(std::uint64_t{60} << std::min(strikes++, 6));
}

json answer_of(const HttpResponse& response) {
  json answer = response.body.empty() ? json() : json::parse(response.body, nullptr, false);
  if (answer.is_discarded())
    throw Error(display_url(response.url) + ": the answer is not JSON", Error::Kind::unavailable);
  return answer;
}

}  // namespace

Api::Api(ForgeSession& session, Caller caller, const std::stop_token& stop)
    : session_(session),
      caller_(std::move(caller)),
      http_(api_policy(session.options, stop)),
      writer_(api_policy(session.options, {})) {}

void Api::await_turn(const std::string& method) {
  steady_clock::time_point turn;
  session_.standing.update([&](ForgeStanding& standing) {
    ForgeStanding::Allowance& allowance = standing.allowances[caller_.name];
    const auto now = steady_clock::now();
    turn = std::max(now, allowance.limited_until);
    if (const auto wait = std::chrono::ceil<seconds>(turn - now); wait > session_.options.longest_wait) {
      throw ForgeError(
          fmt::format("{}: the rate limit holds for {} more seconds", session_.options.api_url, wait.count()), 429,
          wait);
    }
    if (method != "GET") {
      turn = std::max(turn, allowance.next_write);
      allowance.next_write = turn + session_.write_gap;
    }
  });
  pause_until(turn, stop());
}

HttpResponse Api::exchange(const std::string& method, const std::string& url, const std::string& body) {
  HttpRequest request{.url = url, .method = method, .body = body};
  request.headers = {"Content-Type: application/json", "Accept: application/json"};
  if (session_.options.kind == ForgeKind::github) {
    request.headers.back() = "Accept: application/vnd.github+json";
    request.headers.emplace_back("X-GitHub-Api-Version: 2022-11-28");
  }
  bool renew = false;
  for (int attempt = 1;; ++attempt) {
    await_turn(method);
    const std::string token = caller_.token(renew);
    request.authorization = token.empty() ? "" : "Bearer " + token;
    const HttpResponse response = (method == "GET" ? http_ : writer_).send(request);

    if (response.ok() && method == "GET") return response;
    seconds wait{0};
    session_.standing.update([&](ForgeStanding& standing) {
      ForgeStanding::Allowance& allowance = standing.allowances[caller_.name];
      if (response.ok()) allowance.strikes = 0;
      wait = demanded_wait(response, allowance.strikes);
      allowance.limited_until = std::max(allowance.limited_until, steady_clock::now() + wait);
    });
    if (response.ok()) return response;

    const std::string words = shorten(session_.conceal(without_secret(refusal(response), token)), 300);
    ForgeError error(fmt::format("{} {}: HTTP {}{}{}", method, display_url(request.url), response.status,
                                 words.empty() ? "" : ": ", words),
                     response.status, wait);
    const bool limited = wait.count() > 0 && response.status != 503;
    renew = response.status == 401 && attempt == 1 && session_.options.credentials.is_app();
    const bool repeatable = renew || limited || (method == "GET" && wait.count() > 0);
    if (!repeatable || attempt == kTries || wait > session_.options.longest_wait) throw std::move(error);
  }
}

json Api::get(const std::string& path) {
  return answer_of(exchange("GET", session_.options.api_url + path, {}));
}

json Api::send(const std::string& method, const std::string& path, const json& body) {
  return answer_of(exchange(method, session_.options.api_url + path, body.is_null() ? std::string() : json_text(body)));
}

json Api::graphql(const std::string& query, const json& variables) {
  // Enterprise Server has it beside the REST API, and not below.
  std::string url = session_.options.api_url;
  if (url.ends_with("/v3")) url.resize(url.size() - 3);
  const HttpResponse response =
      exchange("POST", url + "/graphql", json_text({{"query", query}, {"variables", variables}}));
  json answer = answer_of(response);
  if (!answer.is_object() || !field(answer, "errors").empty()) {
    throw Error(display_url(response.url) + ": " + shorten(refusal(response), 300), Error::Kind::refused);
  }
  return std::move(answer["data"]);
}

void Api::each(const std::string& path, const std::function<bool(const json&)>& visit, const std::string& key) {
  const std::string list = path.substr(0, path.find('?'));
  std::string next = path;
  for (std::size_t page = 0; page < kPageLimit; ++page) {
    const HttpResponse response = exchange("GET", session_.options.api_url + next, {});
    const json answer = answer_of(response);
    const json& items = key.empty() ? answer : field(answer, key);
    if (!items.is_array() && !items.is_null()) throw Error(display_url(response.url) + ": the answer is not a list");
    if (!std::all_of(items.begin(), items.end(), visit)) return;
    // Only the link's query is of use: behind a proxy the rest can name another host.
    const std::string link = response.next_page();
    if (!contains(link, "?")) return;
    next = list + link.substr(link.find('?'));
  }
  throw Error(fmt::format("{}{}: the list has more than {} pages", session_.options.api_url, list, kPageLimit),
              Error::Kind::limit);
}

bool optional_call(const std::function<void()>& call) {
  try {
    call();
    return true;
  } catch (const ForgeError& error) {
    if (error.passing()) throw;
  } catch (const Error& error) {
    if (error.out_of_reach()) throw;
  }
  return false;
}

}  // namespace abibot
