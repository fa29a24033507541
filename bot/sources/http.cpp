#include "bot/sources/http.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <mutex>

#include <curl/curl.h>
#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"
#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

constexpr int kMostRedirects = 10;
/// A server that sends less than this many bytes a second for the request's patience has stalled.
constexpr long kLeastSpeed = 1024;
constexpr std::size_t kErrorBodyLimit = std::size_t{1} << 20;

using CurlHandle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;
using Start = std::function<void(const HttpResponse&)>;

/// One request and its response, without following a redirect.
class Transfer {
 public:
  Transfer(CURL* curl, const HttpPolicy& policy, const Sink& sink, const Start& start)
      : curl_(curl), policy_(policy), sink_(sink), start_(start) {}

  HttpResponse run(const HttpRequest& request) {
    response_.url = request.url;
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(curl_slist_append(nullptr, "Expect:"),
                                                                        curl_slist_free_all);
    auto lines = request.headers;
    if (!request.authorization.empty()) lines.push_back("Authorization: " + request.authorization);
    for (const auto& line : lines) {
      if (line.find_first_of("\r\n") != std::string::npos) throw Error("an HTTP header holds a line break");
      curl_slist_append(headers.get(), line.c_str());
    }
    curl_easy_reset(curl_);
    set(CURLOPT_HTTPHEADER, headers.get());
    configure(request);

    const CURLcode result = curl_easy_perform(curl_);
    if (thrown_) std::rethrow_exception(thrown_);
    if (result != CURLE_OK) throw Error(display_url(request.url) + ": " + cause(result), Error::Kind::unavailable);
    begin();
    return std::move(response_);
  }

 private:
  void set(CURLoption option, auto value) { curl_easy_setopt(curl_, option, value); }

  void configure(const HttpRequest& request) {
    set(CURLOPT_URL, replace_all(request.url, " ", "%20").c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_USERAGENT, "abibot/" ABIBOT_VERSION);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_BUFFERSIZE, 512L * 1024);
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(request.patience.count()));
    set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(request.patience.count()));
    set(CURLOPT_LOW_SPEED_LIMIT, kLeastSpeed);
    if (const char* certificates = std::getenv("SSL_CERT_FILE")) set(CURLOPT_CAINFO, certificates);
    if (request.method == "HEAD") {
      set(CURLOPT_NOBODY, 1L);
    } else if (request.method != "GET") {
      set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(CURLOPT_POSTFIELDS, request.body.data());
      // libcurl silently repeats a request whose reused connection dies, which could store a comment twice.
      if (request.method == "POST") set(CURLOPT_FRESH_CONNECT, 1L);
    }
    if (const auto& range = request.range) {
      const auto last = range->length == ByteRange::kToEnd ? "" : std::to_string(range->offset + range->length - 1);
      set(CURLOPT_RANGE, fmt::format("{}-{}", range->offset, last).c_str());
    }
    set(CURLOPT_HEADERFUNCTION, &Transfer::on_bytes<&Transfer::take_header>);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &Transfer::on_bytes<&Transfer::take_body>);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_XFERINFOFUNCTION, &Transfer::on_progress);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_NOPROGRESS, 0L);
  }

  std::string cause(CURLcode result) const {
    if (result == CURLE_ABORTED_BY_CALLBACK) return "the work was cancelled";
    if (result == CURLE_OPERATION_TIMEDOUT) return "the server did not answer in time";
    if (result == CURLE_COULDNT_CONNECT) return "cannot connect to the server";
    return detail_[0] != '\0' ? detail_.data() : curl_easy_strerror(result);
  }

  template <void (Transfer::*Take)(std::string_view)>
  static std::size_t on_bytes(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      (transfer.*Take)({data, size});
      return size;
    } catch (...) {
      transfer.thrown_ = std::current_exception();
      return CURL_WRITEFUNC_ERROR;
    }
  }

  static int on_progress(void* self, curl_off_t total, curl_off_t done, curl_off_t /*to_send*/, curl_off_t /*sent*/) {
    const auto& transfer = *static_cast<Transfer*>(self);
    if (transfer.policy_.progress && done > 0)
      transfer.policy_.progress(display_url(transfer.response_.url), done, total);
    return transfer.policy_.stop.stop_requested() ? 1 : 0;
  }

  void take_header(std::string_view line) {
    constexpr std::size_t kHeaderLimit = std::size_t{1} << 20;
    header_bytes_ += line.size();
    if (header_bytes_ > kHeaderLimit) {
      throw Error(display_url(response_.url) + ": the response's headers are longer than 1 MB");
    }
    if (line.starts_with("HTTP/")) response_.headers.clear();
    const auto colon = line.find(':');
    if (colon == std::string_view::npos) return;
    auto& value = response_.headers[lower(line.substr(0, colon))];
    value += (value.empty() ? "" : ", ") + std::string(trim(line.substr(colon + 1)));
  }

  void begin() {
    if (response_.status != 0) return;
    long status = 0;
    curl_easy_getinfo(curl_, CURLINFO_RESPONSE_CODE, &status);
    response_.status = static_cast<int>(status);
    if (start_ && response_.ok()) start_(response_);
  }

  void take_body(std::string_view bytes) {
    begin();
    if (response_.ok()) return sink_(bytes);
    response_.body += bytes;
    if (response_.body.size() > kErrorBodyLimit) throw response_.error();
  }

  CURL* curl_;
  const HttpPolicy& policy_;
  const Sink& sink_;
  const Start& start_;
  HttpResponse response_;
  std::size_t header_bytes_ = 0;
  std::exception_ptr thrown_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
};

}  // namespace

/// Idle handles, which keep their connections.
struct Http::Pool {
  CurlHandle take() {
    static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
    const std::lock_guard lock(mutex);
    if (idle.empty()) idle.emplace_back(started == CURLE_OK ? curl_easy_init() : nullptr, curl_easy_cleanup);
    auto handle = std::move(idle.back());
    idle.pop_back();
    if (!handle) throw Error("cannot start libcurl", Error::Kind::unavailable);
    return handle;
  }

  void give(CurlHandle handle) {
    curl_easy_reset(handle.get());
    const std::lock_guard lock(mutex);
    idle.push_back(std::move(handle));
  }

  std::mutex mutex;
  std::vector<CurlHandle> idle;
};

std::string Login::authorization() const {
  return username.empty() ? "Bearer " + secret : "Basic " + to_base64(username + ":" + secret);
}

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

Error HttpResponse::error() const {
  const bool absent = has(std::array{404, 410, 451}, status);
  const char* cause = absent          ? "not found"
                      : status == 401 ? "the server wants a login, or refused the one given"
                      : status == 403 ? "access is forbidden"
                      : status == 429 ? "the server's rate limit is reached"
                      : status >= 500 ? "the server failed"
                                      : "the server refused the request";
  return Error(fmt::format("{}: {} (HTTP {})", display_url(url), cause, status),
               absent ? Error::Kind::absent : Error::Kind::unavailable);
}

Http::Http(HttpPolicy policy) : policy_(std::move(policy)), pool_(std::make_shared<Pool>()) {}

void Http::require_allowed(const std::string& url) const {
  if (policy_.offline) throw Error("offline and not in the cache", Error::Kind::unavailable);
  if (policy_.stop.stop_requested()) throw Error("the work was cancelled", Error::Kind::unavailable);
  const Url parts = parse_url(url);
  if (std::ranges::none_of(policy_.hosts, [&](const std::string& host) { return host_matches(host, parts); })) {
    const auto host = parts.port == "443" || parts.port == "80" ? parts.host : parts.host + ":" + parts.port;
    throw Error(fmt::format("{} is not an allowed host; the operator can add it to `allow_hosts`", host),
                Error::Kind::unavailable);
  }
}

const Login* Http::login_for(const std::string& url) const {
  const Url parts = parse_url(url);
  // A pull request could otherwise draw a secret onto the wire in clear by writing http for https.
  const auto fits = [&](const Login& login) {
    return host_matches(login.host, parts) && (parts.scheme == "https" || login.host.ends_with(":" + parts.port));
  };
  const auto found = std::ranges::find_if(policy_.logins, fits);
  return found != policy_.logins.end() ? &*found : nullptr;
}

HttpResponse Http::stream(const HttpRequest& request, const Sink& sink, const Start& start) const {
  HttpRequest hop = request;
  for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
    require_allowed(hop.url);
    const Login* login = login_for(hop.url);
    const bool own = !request.authorization.empty() && parse_url(hop.url).origin() == parse_url(request.url).origin();
    hop.authorization = own ? request.authorization : login != nullptr ? login->authorization() : "";

    auto handle = pool_->take();
    auto response = Transfer(handle.get(), policy_, sink, start).run(hop);
    pool_->give(std::move(handle));

    const bool reads = hop.method == "GET" || hop.method == "HEAD";
    const bool moved =
        has(std::array{307, 308}, response.status) || (reads && has(std::array{301, 302, 303}, response.status));
    if (!moved || response.header("location").empty()) return response;
    const auto next = resolve_url(hop.url, response.header("location"));
    if (parse_url(hop.url).scheme == "https" && parse_url(next).scheme != "https") {
      throw Error(display_url(hop.url) + " redirects from https to http", Error::Kind::unavailable);
    }
    hop.url = next;
  }
  throw Error(fmt::format("{} redirects more than {} times", display_url(request.url), kMostRedirects),
              Error::Kind::unavailable);
}

HttpResponse Http::send(const HttpRequest& request) const {
  std::string body;
  auto response = stream(request, [&](std::string_view piece) {
    body += piece;
    if (body.size() > request.limit) {
      throw Error(fmt::format("{} is longer than the limit of {} bytes", display_url(request.url), request.limit));
    }
  });
  if (response.ok()) response.body = std::move(body);
  return response;
}

}  // namespace abibot
