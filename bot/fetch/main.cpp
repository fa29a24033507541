// abibot-fetch: the child for the tasks that need libcurl. libgit2's own HTTP client has no timeout and picks its
// redirects itself, so git's protocol is carried by our client, under the same policy as every other request.

#include <exception>

#include <git2/sys/transport.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/system/files.hpp"
#include "bot/sources/git_fetch.hpp"
#include "bot/sources/libgit.hpp"
#include "bot/sources/python/page.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

constexpr std::string_view kAdvertisement = "/info/refs?service=git-upload-pack";

struct Transport : git_smart_subtransport {
  Http http;
  std::string url;
  std::exception_ptr failure;
};

/// One request: libgit2 writes its body and then reads the response.
struct Exchange : git_smart_subtransport_stream {
  HttpRequest request;
  Descriptor spool;
  Reader response;

  void send(Transport& transport) {
    spool = open_spool();
    const auto answer = transport.http.stream(request, [&](std::string_view piece) { write_all(spool.get(), piece); });
    if (!answer.ok()) throw answer.error();
    if (!answer.header("content-type").starts_with("application/x-git-upload-pack")) {
      throw Error(display_url(transport.url) + " is not a git repository", Error::Kind::absent);
    }
    if (answer.url.ends_with(kAdvertisement)) transport.url = answer.url.substr(0, answer.url.rfind(kAdvertisement));
    response = range_reader(spool.get())({});
  }
};

int read_exchange(git_smart_subtransport_stream* stream, char* buffer, std::size_t size, std::size_t* got) {
  auto& exchange = *static_cast<Exchange*>(stream);
  auto& transport = *static_cast<Transport*>(stream->subtransport);
  try {
    if (!exchange.response) exchange.send(transport);
    *got = exchange.response({buffer, size});
    return 0;
  } catch (...) {
    transport.failure = std::current_exception();
    return -1;
  }
}

int write_exchange(git_smart_subtransport_stream* stream, const char* bytes, std::size_t size) {
  static_cast<Exchange*>(stream)->request.body.append(bytes, size);
  return 0;
}

int open_exchange(git_smart_subtransport_stream** out, git_smart_subtransport* self, const char* /*url*/,
                  git_smart_service_t service) {
  const auto& url = static_cast<Transport*>(self)->url;
  HttpRequest request{.url = url + std::string(kAdvertisement), .patience = std::chrono::minutes(5)};
  if (service == GIT_SERVICE_UPLOADPACK) {
    request.url = url + "/git-upload-pack";
    request.method = "POST";
    request.headers = {"Content-Type: application/x-git-upload-pack-request",
                       "Accept: application/x-git-upload-pack-result"};
  } else {
    request.patience = std::chrono::seconds(30);
  }
  const auto close = [](git_smart_subtransport_stream* stream) { delete static_cast<Exchange*>(stream); };
  *out = new Exchange{{self, read_exchange, write_exchange, close}, std::move(request)};
  return 0;
}

void fetch_once(const GitFetch& fetch) {
  Transport transport{{open_exchange, [](git_smart_subtransport*) { return 0; }, [](git_smart_subtransport*) {}},
                      Http({.hosts = fetch.hosts, .logins = fetch.logins}),
                      without_final_slash(fetch.url)};
  const auto lend = [](git_smart_subtransport** out, git_transport* /*owner*/, void* self) {
    *out = static_cast<Transport*>(self);
    return 0;
  };
  git_smart_subtransport_definition definition{lend, /*rpc=*/1, &transport};
  git_fetch_options options = GIT_FETCH_OPTIONS_INIT;
  options.callbacks.transport = git_transport_smart;
  options.callbacks.payload = &definition;
  options.download_tags = GIT_REMOTE_DOWNLOAD_TAGS_NONE;
  options.update_fetchhead = 0;

  GitRepository::open_mirror(fetch.mirror);
  const auto doing = "cannot fetch " + display_url(fetch.url);
  GitHandle<git_repository, git_repository_free> repository;
  check_git(git_repository_open_bare(repository.out(), fetch.mirror.c_str()), doing, Error::Kind::unavailable);
  GitHandle<git_remote, git_remote_free> remote;
  check_git(git_remote_create_anonymous(remote.out(), repository.get(), fetch.url.c_str()), doing);
  auto refspecs = fetch.refspecs;
  std::vector<char*> pointers(refspecs.size());
  for (std::size_t i = 0; i < refspecs.size(); ++i) pointers[i] = refspecs[i].data();
  const git_strarray wanted{pointers.data(), pointers.size()};
  const int result = git_remote_fetch(remote.get(), &wanted, &options, nullptr);
  if (transport.failure) std::rethrow_exception(transport.failure);
  check_git(result, doing, Error::Kind::unavailable);
}

/// Whether the last failure lay in the mirror's own files.
bool mirror_is_damaged() {
  const git_error* last = git_error_last();
  return last != nullptr &&
         (last->klass == GIT_ERROR_ODB || last->klass == GIT_ERROR_ZLIB || last->klass == GIT_ERROR_OBJECT ||
          last->klass == GIT_ERROR_REFERENCE || last->klass == GIT_ERROR_CONFIG);
}

std::string fetch_task(const TaskInput& input) {
  const auto fetch = decode<GitFetch>(input.request);
  try {
    fetch_once(fetch);
  } catch (const Error& error) {
    // A server's refusal leaves libgit2's last message as it was, so only an Error that quotes it is about the mirror.
    if (!mirror_is_damaged() || !std::string_view(error.what()).ends_with(git_error_last()->message)) throw;
    std::filesystem::remove_all(fetch.mirror);
    fetch_once(fetch);
  }
  return {};
}

std::string python_page_task(const TaskInput& input) {
  return answer_page_request(input.request);
}

}  // namespace
}  // namespace abibot

int main(int argc, char** argv) {
  return abibot::serve_task(argc, argv, {{"fetch", abibot::fetch_task}, {"python_page", abibot::python_page_task}});
}
