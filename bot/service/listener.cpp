// The only file that knows cpprestsdk.
#include "bot/service/listener.hpp"

#include <chrono>
#include <condition_variable>
#include <latch>
#include <mutex>

#include <cpprest/details/http_server.h>
#include <cpprest/details/http_server_api.h>
#include <cpprest/http_listener.h>
#include <openssl/crypto.h>
#include <pplx/threadpool.h>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

namespace http = web::http;

/// How long closing waits for clients to take their responses.
constexpr std::chrono::seconds kClosingTimeout{2};
/// The library's 40 spend most of their time waking each other. A handler that waits holds one.
constexpr std::size_t kListenerThreads = 6;

/// pplx ends the process if nobody looks at a task's exception. Here one only ever means that the client has left.
template <class T>
bool succeeded(const pplx::task<T>& task) {
  try {
    task.wait();
    return true;
  } catch (...) {
    return false;
  }
}

WebRequest head_of(const http::http_request& request) {
  WebRequest head{
      .method = request.method(), .path = request.request_uri().path(), .query = request.request_uri().query()};
  for (const auto& [name, value] : request.headers()) head.headers[lower(name)] = value;
  return head;
}

pplx::task<bool> send(const http::http_request& request, const WebResponse& response) {
  http::http_response reply(response.status);
  // The overload for a string casts between unrelated buffer types.
  const std::string_view body = request.method() == http::methods::HEAD ? std::string_view() : response.body;
  reply.set_body(std::vector<unsigned char>(body.begin(), body.end()));
  reply.headers().set_content_type(response.content_type);
  for (const auto& [name, value] : response.headers) reply.headers().add(name, value);
  return request.reply(reply).then([](const pplx::task<void>& sent) { return succeeded(sent); });
}

/// The library reads a body to its end before it replies, unless the stream that it writes to fails.
void refuse(const http::http_request& request, WebResponse response) {
  request.content_ready().then([](const pplx::task<http::http_request>& read) { succeeded(read); });
  request.body()
      .streambuf()
      .close(std::ios::out, std::make_exception_ptr(Error("refused")))
      .then([](const pplx::task<void>& closed) { succeeded(closed); });
  response.headers["Connection"] = "close";
  send(request, response);
}

web::uri uri_of(const std::string& address) {
  const auto colon = address.rfind(':');
  const auto port = colon == std::string::npos ? 0 : parse_unsigned(address.substr(colon + 1)).value_or(0);
  const auto text = "http://" + address + "/";
  if (colon == 0 || address.find_first_of(":/") != colon || port == 0 || port > 65535 || !web::uri::validate(text)) {
    throw Error("it is not a host name or IPv4 address with a port, such as 127.0.0.1:8080");
  }
  return text;
}

/// Returns when all that the library's threads had under way is done.
void await_threads() {
  const auto all = std::make_shared<std::latch>(kListenerThreads + 1);
  for (std::size_t i = 0; i < kListenerThreads; ++i)
    crossplat::threadpool::shared_instance().service().post([all] { all->arrive_and_wait(); });
  all->arrive_and_wait();
}

/// Closing a listener frees it at once, though one of the library's threads may be about to hand it a connection. So
/// its port is shut first. The second round ends the connections that arrived during the first.
void shut_port() {
  try {
    for (int round = 0; round < 2; ++round) {
      http::experimental::details::http_server_api::server_api()->stop().wait();
      await_threads();
    }
  } catch (...) {
    // Closing the listener shuts the port in any case.
    return;
  }
}

}  // namespace

struct Listener::State : std::enable_shared_from_this<State> {
  WebHandlers handlers;
  std::unique_ptr<http::experimental::listener::http_listener> server;

  std::mutex mutex;
  std::condition_variable changed;
  bool closing = false;
  /// Calls of handlers that have not returned, and responses that have not been written.
  int handling = 0;
  int owed = 0;

  bool enter() {
    const std::lock_guard lock(mutex);
    handling += closing ? 0 : 1;
    return !closing;
  }

  void add(int& counter, int change) {
    const std::lock_guard lock(mutex);
    counter += change;
    changed.notify_all();
  }

  void receive(const http::http_request& request) {
    auto head = head_of(request);
    std::optional<WebResponse> refusal = WebResponse{503, "abibot is stopping\n"};
    if (enter()) {
      refusal = handlers.screen(head);
      add(handling, -1);
    }
    if (refusal) return refuse(request, *refusal);
    request.extract_vector().then(
        [self = shared_from_this(), request, head](const pplx::task<std::vector<unsigned char>>& read) {
          if (!succeeded(read)) {
            send(request, {400, "the body ended early\n"});
            return;
          }
          const auto bytes = read.get();
          auto whole = head;
          whole.body.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
          self->dispatch(request, whole);
        });
  }

  void dispatch(const http::http_request& request, const WebRequest& whole) {
    if (!enter()) {
      send(request, {503, "abibot is stopping\n"});
      return;
    }
    add(owed, 1);
    const Respond respond = [self = shared_from_this(), request](const WebResponse& response) {
      send(request, response).then([self](bool) { self->add(self->owed, -1); });
    };
    try {
      handlers.handle(whole, respond);
    } catch (const std::exception&) {
      respond({500, "internal error\n"});
    }
    add(handling, -1);
  }
};

Listener::Listener(const std::string& address, WebHandlers handlers) : state_(std::make_shared<State>()) {
  static std::once_flag pool;
  std::call_once(pool, [] {
    // What starts first ends last, and OpenSSL has to outlive the threads that use it.
    OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CRYPTO_STRINGS, nullptr);
    crossplat::threadpool::initialize_with_threads(kListenerThreads);
  });
  state_->handlers = std::move(handlers);
  try {
    state_->server = std::make_unique<http::experimental::listener::http_listener>(uri_of(address));
    state_->server->support([state = state_.get()](const http::http_request& request) { state->receive(request); });
    state_->server->open().wait();
  } catch (const std::exception& error) {
    throw Error("cannot listen on " + address + ": " + error.what(), Error::Kind::usage);
  }
}

Listener::~Listener() {
  {
    std::unique_lock lock(state_->mutex);
    state_->closing = true;
    state_->changed.wait(lock, [&] { return state_->handling == 0; });
    state_->changed.wait_for(lock, kClosingTimeout, [&] { return state_->owed == 0; });
  }
  shut_port();
  state_->server.reset();
}

}  // namespace abibot
