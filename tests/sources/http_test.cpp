#include "bot/sources/http.hpp"

#include <atomic>
#include <thread>

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "analyzers/base/system/parallel.hpp"
#include "bot/sources/http_transfer.hpp"
#include "tests/support/testing.hpp"

namespace abibot {
namespace {

using testing::HasSubstr;

/// A server on loopback that gives each connection the same bytes. If those are none, it stays silent.
class CannedServer {
 public:
  explicit CannedServer(const std::string& response) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_.get(), generic, size) != 0 || listen(socket_.get(), 16) != 0) throw system_error("cannot listen");
    getsockname(socket_.get(), generic, &size);
    port = ntohs(address.sin_port);
    thread_ = std::jthread([this, response] { answer(response); });
  }
  CannedServer(const CannedServer&) = delete;
  CannedServer& operator=(const CannedServer&) = delete;
  ~CannedServer() { shutdown(socket_.get(), SHUT_RDWR); }

  std::string url() const { return fmt::format("http://127.0.0.1:{}/", port); }
  Http client() const { return Http({.hosts = {fmt::format("127.0.0.1:{}", port)}}); }

  int port = 0;
  std::atomic<int> requests = 0;

 private:
  void answer(const std::string& response) {
    std::vector<Descriptor> connections;
    while (connections.emplace_back(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC)).get() >= 0) {
      std::array<char, 4096> request{};
      if (recv(connections.back().get(), request.data(), request.size(), 0) > 0) ++requests;
      write_all(connections.back().get(), response);
      if (!response.empty()) shutdown(connections.back().get(), SHUT_WR);
    }
  }

  Descriptor socket_;
  std::jthread thread_;
};

TEST(Http, NeverRepeatsAPost) {
  for (const char* response :
       {"HTTP/1.1 503 Busy\r\nConnection: close\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n"}) {
    const CannedServer server(response);
    error_of([&] { server.client().send({.url = server.url(), .method = "POST", .body = "comment"}); });
    EXPECT_EQ(server.requests, 1);
  }
}

TEST(Http, GivesUpAServerThatKeepsTimingOut) {
  const CannedServer server("");
  const Http http = server.client();
  const auto ask = [&] {
    return error_of([&] { http.send({.url = server.url(), .timeout = std::chrono::seconds(1)}); });
  };
  parallel_for(3, [&](std::size_t /*index*/) { EXPECT_NE(ask(), ""); }, 3);
  const int before = server.requests;
  EXPECT_THAT(ask(), HasSubstr("not asked, since the server keeps failing"));
  EXPECT_EQ(server.requests, before);
}

TEST(Http, GivesUpAServerThatKeepsFailing) {
  const CannedServer server("HTTP/1.1 429 Busy\r\nRetry-After: 3600\r\nConnection: close\r\n\r\n");
  const Http http = server.client();
  for (int i = 0; i < 20; ++i) error_of([&] { http.send({.url = server.url()}); });
  EXPECT_EQ(server.requests, 9);
}

TEST(Http, ConnectsToTheAddressThatWasJudged) {
  const CannedServer server("HTTP/1.1 204 Done\r\n\r\n");
  // Left to itself, libcurl would take this name for the other loopback address, where nothing listens.
  const HttpRequest request{.url = fmt::format("http://[::1]:{}/", server.port)};
  EXPECT_EQ(HttpConnection().exchange({}, request, "127.0.0.1", {}, nullptr).status, 204);
}

}  // namespace
}  // namespace abibot
