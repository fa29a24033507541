#include "analyzers/base/sandbox/file_broker.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include <elf.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzers/base/sandbox/file_call.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

struct FileReply {
  int error = 0;
  Descriptor file;
};

FileReply reply_with_file(int descriptor) {
  return {descriptor < 0 ? errno : 0, Descriptor(descriptor)};
}

FileReply reply_with_result(int result) {
  return {result < 0 ? errno : 0};
}

/// A core file is ELF too, and holds a process's memory.
bool is_program_or_library(int descriptor) {
  std::array<char, EI_NIDENT + 2> start{};
  return pread(descriptor, start.data(), start.size(), 0) > 0 && std::memcmp(start.data(), ELFMAG, SELFMAG) == 0 &&
         start[EI_NIDENT] != ET_CORE;
}

class FileRules {
 public:
  explicit FileRules(FileAccess access) : access_(std::move(access)) {
    std::error_code absent;
    for (auto& path : access_.readable) path = std::filesystem::canonical(path, absent);
    std::erase(access_.readable, "");
  }

  FileReply make(const FileCall& call) const {
    const auto path = writable(call.path.data());
    if (path.empty()) return call.kind == FileCall::Kind::open ? open_elsewhere(call) : FileReply{EACCES};
    switch (call.kind) {
      case FileCall::Kind::open: {
        constexpr int kKept = O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC | O_APPEND | O_DIRECTORY;
        return reply_with_file(open(path.c_str(), (call.flags & kKept) | O_NOFOLLOW | O_CLOEXEC, call.mode & 0666));
      }
      case FileCall::Kind::make_folder:
        return reply_with_result(mkdir(path.c_str(), 0777));
      case FileCall::Kind::remove_file:
        return reply_with_result(unlink(path.c_str()));
      case FileCall::Kind::remove_folder:
        return reply_with_result(rmdir(path.c_str()));
      case FileCall::Kind::rename:
        if (const auto target = writable(call.target.data()); !target.empty()) {
          return reply_with_result(rename(path.c_str(), target.c_str()));
        }
    }
    return {EACCES};
  }

 private:
  /// Empty unless the path lies in the writable folder. Its text is enough to tell, since a child can make no link.
  std::string writable(const char* path) const {
    if (access_.writable.empty()) return {};
    std::string normal = std::filesystem::path(path).lexically_normal();
    return lies_in(normal, access_.writable) ? normal : "";
  }

  FileReply open_elsewhere(const FileCall& call) const {
    if ((call.flags & O_EXCL) != 0 && base_name(call.path.data()).starts_with(kTemporaryPrefix)) {
      return {0, open_spool()};
    }
    if ((call.flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != O_RDONLY) return {EACCES};
    std::error_code failure;
    const auto real = std::filesystem::canonical(call.path.data(), failure);
    if (failure) return {failure.value()};
    const bool named =
        std::ranges::any_of(access_.readable, [&](const std::string& root) { return lies_in(real.native(), root); });
    const auto status = std::filesystem::status(real, failure);
    if ((!named && !access_.binaries) || (!is_regular_file(status) && !is_directory(status))) return {EACCES};
    auto reply = reply_with_file(open(real.c_str(), (call.flags & O_DIRECTORY) | O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
    if (named || reply.error != 0 || is_directory(status) || is_program_or_library(reply.file.get())) return reply;
    return reply_with_file(open("/dev/null", O_RDONLY | O_CLOEXEC));
  }

  FileAccess access_;
};

bool send_file_reply(int socket, FileReply reply) {
  iovec bytes{&reply.error, sizeof reply.error};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &bytes, .msg_iovlen = 1};
  if (const int file = reply.file.get(); file >= 0) {
    message.msg_control = control.data();
    message.msg_controllen = control.size();
    *CMSG_FIRSTHDR(&message) = {.cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), &file, sizeof file);
  }
  return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) > 0;
}

void serve_file_calls(int socket, const FileAccess& access) {
  const FileRules rules(access);
  for (FileCall call; TEMP_FAILURE_RETRY(recv(socket, &call, sizeof call, 0)) == sizeof call;) {
    call.path.back() = call.target.back() = '\0';
    FileReply reply;
    try {
      reply = rules.make(call);
    } catch (const Error&) {
      reply.error = errno;
    }
    if (!send_file_reply(socket, std::move(reply))) return;
  }
}

}  // namespace

FileBroker::FileBroker(Descriptor socket, FileAccess access)
    : socket_(std::move(socket)), thread_(serve_file_calls, socket_.get(), std::move(access)) {}

FileBroker::~FileBroker() {
  shutdown(socket_.get(), SHUT_RDWR);
}

}  // namespace abibot
