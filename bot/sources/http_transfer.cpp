#include "bot/sources/http_transfer.hpp"

#include <array>
#include <exception>

#include <curl/curl.h>
#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/certificates.hpp"
#include "bot/sources/host_gate.hpp"
#include "bot/sources/http_multiplexer.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

/// A server that sends less than this many bytes a second for the request's timeout has stalled.
constexpr long kLeastSpeed = 1024;
constexpr std::size_t kErrorBodyLimit = std::size_t{1} << 20;

using CurlList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

const char* c_string_or_null(const std::string& text) {
  return text.empty() ? nullptr : text.c_str();
}

class Transfer {
 public:
  Transfer(CURL* curl, const HttpPolicy& policy, const HttpReceiver& receiver)
      : curl_(curl), policy_(policy), receiver_(receiver) {}
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  /// The handle's options point into this.
  ~Transfer() { curl_easy_reset(curl_); }

  HttpResponse run(const HttpRequest& request, const std::string& address, HttpMultiplexer* multiplexer) {
    response_.url = request.url;
    const CurlList headers(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
    const CurlList route(curl_slist_append(nullptr, ("::" + address + ":").c_str()), curl_slist_free_all);
    auto lines = request.headers;
    if (!request.authorization.empty()) lines.push_back("Authorization: " + request.authorization);
    for (const auto& line : lines) {
      if (line.find_first_of("\r\n") != std::string::npos) throw Error("an HTTP header holds a line break");
      curl_slist_append(headers.get(), line.c_str());
    }
    set(CURLOPT_HTTPHEADER, headers.get());
    if (!address.empty()) set(CURLOPT_CONNECT_TO, route.get());
    configure(request);

    const CURLcode result = multiplexer != nullptr ? multiplexer->perform(curl_) : curl_easy_perform(curl_);
    if (thrown_) std::rethrow_exception(thrown_);
    if (result != CURLE_OK) fail(result, !address.empty());
    begin();
    return std::move(response_);
  }

 private:
  void set(CURLoption option, auto value) { curl_easy_setopt(curl_, option, value); }

  void configure(const HttpRequest& request) {
    set(CURLOPT_URL, replace_all(request.url, " ", "%20").c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_USERAGENT, "abibot/" ABIBOT_VERSION);
    // On a connection of its own a request gains nothing by HTTP/2, and some forges refuse git over it.
    const bool by_http2 = request.multiplexed && parse_url(request.url).scheme == "https";
    set(CURLOPT_HTTP_VERSION, static_cast<long>(by_http2 ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_1_1));
    set(CURLOPT_PIPEWAIT, by_http2 ? 1L : 0L);
    if (request.compressed && receiver_.restart && !request.range) set(CURLOPT_ACCEPT_ENCODING, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_BUFFERSIZE, request.multiplexed ? 64L * 1024 : 512L * 1024);
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(request.timeout.count()));
    set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(request.timeout.count()));
    set(CURLOPT_LOW_SPEED_LIMIT, kLeastSpeed);
    const Certificates trusted = host_certificates();
    for (const auto option : {CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO}) set(option, c_string_or_null(trusted.file));
    for (const auto option : {CURLOPT_CAPATH, CURLOPT_PROXY_CAPATH}) set(option, trusted.folder.c_str());
    if (request.method == "HEAD") {
      set(CURLOPT_NOBODY, 1L);
    } else if (request.method != "GET") {
      set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(CURLOPT_POSTFIELDS, request.body.data());
      // libcurl silently repeats a request whose reused connection dies, which could store a comment twice.
      if (request.method == "POST" && !request.idempotent) set(CURLOPT_FRESH_CONNECT, 1L);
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

  [[noreturn]] void fail(CURLcode result, bool unlisted) const {
    const auto shown = display_url(response_.url);
    long proxy_status = 0;
    curl_easy_getinfo(curl_, CURLINFO_HTTP_CONNECTCODE, &proxy_status);
    if (proxy_status >= 400 && proxy_status < 500 && proxy_status != 408 && proxy_status != 429) {
      const auto advice = unlisted ? "; " + how_to_allow(parse_url(response_.url)) : "";
      throw Error(fmt::format("{}: the proxy refuses the connection (HTTP {}){}", shown, proxy_status, advice),
                  proxy_status == 404 && !unlisted ? Error::Kind::unavailable : Error::Kind::refused);
    }
    constexpr std::array kLasting = {CURLE_ABORTED_BY_CALLBACK, CURLE_PEER_FAILED_VERIFICATION,
                                     CURLE_SSL_CACERT_BADFILE, CURLE_URL_MALFORMAT, CURLE_UNSUPPORTED_PROTOCOL};
    if (has(kLasting, result)) throw Error(shown + ": " + cause(result), Error::Kind::unavailable);
    throw BrokenTransfer{response_.url, cause(result), result == CURLE_OPERATION_TIMEDOUT};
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
    if (transfer.policy_.progress && done > 0) {
      transfer.policy_.progress(display_url(transfer.response_.url), done, total);
    }
    return transfer.policy_.stop.stop_requested() ? 1 : 0;
  }

  void take_header(std::string_view line) {
    constexpr std::size_t kHeaderLimit = std::size_t{1} << 20;
    header_bytes_ += line.size();
    if (header_bytes_ > kHeaderLimit) {
      throw Error(display_url(response_.url) + ": the response's headers are longer than 1 MB", Error::Kind::limit);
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
    if (receiver_.start && response_.ok()) receiver_.start(response_);
  }

  void take_body(std::string_view bytes) {
    begin();
    if (response_.ok()) return receiver_.sink(bytes);
    response_.body += bytes;
    if (response_.body.size() > kErrorBodyLimit) throw response_.error();
  }

  CURL* curl_;
  const HttpPolicy& policy_;
  const HttpReceiver& receiver_;
  HttpResponse response_;
  std::size_t header_bytes_ = 0;
  std::exception_ptr thrown_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
};

CURL* new_curl_handle() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURL* handle = started == CURLE_OK ? curl_easy_init() : nullptr;
  if (handle == nullptr) throw Error("cannot start libcurl", Error::Kind::unavailable);
  return handle;
}

}  // namespace

HttpConnection::HttpConnection() : curl_(new_curl_handle(), curl_easy_cleanup) {}

HttpResponse HttpConnection::exchange(const HttpPolicy& policy, const HttpRequest& request, const std::string& address,
                                      const HttpReceiver& receiver, HttpMultiplexer* multiplexer) {
  return Transfer(curl_.get(), policy, receiver).run(request, address, multiplexer);
}

}  // namespace abibot
