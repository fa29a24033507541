#pragma once

#include <functional>
#include <memory>
#include <string>

#include "bot/sources/http.hpp"

namespace abibot {

/// Thrown by `HttpConnection::exchange` if no whole response came, for a cause that may pass.
struct BrokenTransfer {
  std::string url;
  std::string cause;
  bool timed_out = false;
};

class HttpMultiplexer;

/// A libcurl handle, which keeps its connection open between requests. For one thread at a time.
class HttpConnection {
 public:
  HttpConnection();

  /// One request and its response, without a redirect or a second try. It connects to `address` if that is not empty.
  /// With a multiplexer it takes that one's connections. Throws BrokenTransfer, an Error for a cause that will not
  /// pass, or what `receiver` throws.
  HttpResponse exchange(const HttpPolicy& policy, const HttpRequest& request, const std::string& address,
                        const HttpReceiver& receiver, HttpMultiplexer* multiplexer);

 private:
  std::unique_ptr<void, void (*)(void*)> curl_;
};

}  // namespace abibot
