#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace abibot {

struct WebRequest {
  std::string method;
  /// Without the query.
  std::string path;
  /// Names are in lower case.
  std::map<std::string, std::string> headers;
  std::string body;
  /// Without the `?`.
  std::string query;

  std::string header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

struct WebResponse {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::map<std::string, std::string> headers;
};

/// To be called once, from any thread.
using Respond = std::function<void(const WebResponse&)>;

struct WebHandlers {
  /// Sees a request before its body. If it gives a response, the body is not read and the connection is closed.
  std::function<std::optional<WebResponse>(const WebRequest&)> screen;
  std::function<void(const WebRequest&, const Respond&)> handle;
};

/// A plain HTTP server. It has no timers and no limit on headers, so strangers must reach it through a proxy.
class Listener {
 public:
  /// `address` is `HOST:PORT`. Throws a usage Error if it is malformed or cannot be bound.
  Listener(const std::string& address, WebHandlers handlers);
  /// Waits for the responses that are owed. No handler is called afterwards.
  ~Listener();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace abibot
