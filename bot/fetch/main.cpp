// abibot-fetch: the child that unpacks what a git server sends, and that parses index pages. libgit2's own HTTP client
// has no timeout and picks its redirects itself, so the parent carries git's protocol, like every other request.

#include <algorithm>
#include <exception>

#include <git2/sys/transport.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/git_fetch.hpp"
#include "bot/sources/libgit.hpp"
#include "bot/sources/python/page.hpp"

namespace abibot {
namespace {

struct Transport : git_smart_subtransport {
  const TaskInput& parent;
  std::exception_ptr failure;
};

/// One request: libgit2 writes its body and then reads the response.
struct Exchange : git_smart_subtransport_stream {
  std::string body;
  Reader response;
};

int read_exchange(git_smart_subtransport_stream* stream, char* buffer, std::size_t size, std::size_t* got) {
  auto& exchange = *static_cast<Exchange*>(stream);
  auto& transport = *static_cast<Transport*>(stream->subtransport);
  try {
    if (!exchange.response) exchange.response = transport.parent.ask(exchange.body);
    *got = exchange.response({buffer, size});
    return 0;
  } catch (...) {
    transport.failure = std::current_exception();
    return -1;
  }
}

int write_exchange(git_smart_subtransport_stream* stream, const char* bytes, std::size_t size) {
  static_cast<Exchange*>(stream)->body.append(bytes, size);
  return 0;
}

int open_exchange(git_smart_subtransport_stream** out, git_smart_subtransport* self, const char* /*url*/,
                  git_smart_service_t /*service*/) {
  const auto close = [](git_smart_subtransport_stream* stream) { delete static_cast<Exchange*>(stream); };
  *out = new Exchange{{self, read_exchange, write_exchange, close}};
  return 0;
}

/// Whether the last failure lay in the mirror's own files.
bool mirror_is_damaged() {
  const git_error* last = git_error_last();
  return last != nullptr &&
         (last->klass == GIT_ERROR_ODB || last->klass == GIT_ERROR_ZLIB || last->klass == GIT_ERROR_OBJECT ||
          last->klass == GIT_ERROR_REFERENCE || last->klass == GIT_ERROR_CONFIG);
}

std::string fetch_task(const TaskInput& input) {
  auto fetch = decode<GitFetch>(input.request);
  Transport transport{{open_exchange, [](git_smart_subtransport*) { return 0; }, [](git_smart_subtransport*) {}},
                      input};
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
  const auto is_pattern = [](const std::string& refspec) { return contains(refspec, "*"); };
  options.prune = std::ranges::all_of(fetch.refspecs, is_pattern) ? GIT_FETCH_PRUNE : GIT_FETCH_NO_PRUNE;

  std::vector<char*> pointers(fetch.refspecs.size());
  for (std::size_t i = 0; i < pointers.size(); ++i) pointers[i] = fetch.refspecs[i].data();
  const git_strarray wanted{pointers.data(), pointers.size()};
  start_libgit();
  GitHandle<git_repository, git_repository_free> repository;
  GitHandle<git_remote, git_remote_free> remote;
  int result = git_repository_open_bare(repository.out(), fetch.mirror.c_str());
  if (result == 0) result = git_remote_create_anonymous(remote.out(), repository.get(), fetch.url.c_str());
  if (result == 0) result = git_remote_fetch(remote.get(), &wanted, &options, nullptr);
  if (transport.failure) std::rethrow_exception(transport.failure);
  if (result < 0 && mirror_is_damaged()) return git_error_last()->message;
  check_git(result, "cannot fetch " + fetch.url, Error::Kind::unavailable);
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
