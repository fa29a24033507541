// abibot-fetch: the child that reads what a git server sends, and that parses index pages.

#include <git2/sys/odb_backend.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "bot/sources/git_server.hpp"
#include "bot/sources/libgit.hpp"
#include "bot/sources/python/page.hpp"

namespace abibot {
namespace {

void free_pack_writer(git_odb_writepack* writer) {
  if (writer != nullptr) writer->free(writer);
}

std::string git_refs_task(const TaskInput& input) {
  return encode(list_git_refs(input.ask, decode<std::vector<std::string>>(input.request)));
}

/// The answer is empty, or says how the mirror is damaged.
std::string git_pack_task(const TaskInput& input) {
  const auto task = decode<PackTask>(input.request);
  start_libgit();
  GitHandle<git_odb, git_odb_free> objects;
  GitHandle<git_odb_writepack, free_pack_writer> writer;
  if (git_odb_open(objects.out(), (task.mirror + "/objects").c_str()) != 0 ||
      git_odb_write_pack(writer.out(), objects.get(), nullptr, nullptr) != 0) {
    return git_error_last()->message;
  }
  git_indexer_progress progress{};
  const std::string doing = "cannot store the pack";
  receive_git_pack(input.ask, task.request, [&](std::string_view piece) {
    check_git(writer.get()->append(writer.get(), piece.data(), piece.size(), &progress), doing,
              Error::Kind::unavailable);
  });
  const int result = writer.get()->commit(writer.get(), &progress);
  // The pack's deltas rest on objects of the mirror, which are read now.
  if (result < 0 && !task.request.held.empty()) return git_error_last()->message;
  check_git(result, doing, Error::Kind::unavailable);
  return {};
}

std::string python_page_task(const TaskInput& input) {
  return answer_page_request(input.request);
}

}  // namespace
}  // namespace abibot

int main(int argc, char** argv) {
  using namespace abibot;
  return serve_task(argc, argv,
                    {{"git_refs", git_refs_task}, {"git_pack", git_pack_task}, {"python_page", python_page_task}});
}
