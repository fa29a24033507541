#include "analyzers/base/sandbox/confinement.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>
#include <mutex>

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <ucontext.h>
#include <unistd.h>

#include "analyzers/base/sandbox/channel.hpp"
#include "analyzers/base/sandbox/file_call.hpp"
#include "analyzers/base/sandbox/sanitized.hpp"
#include "analyzers/base/system/files.hpp"

namespace abibot {
namespace {

// clang-format off
constexpr std::array kFreeCalls = {
    // Open descriptors
    SCMP_SYS(read), SCMP_SYS(write), SCMP_SYS(writev), SCMP_SYS(pread64), SCMP_SYS(pwrite64), SCMP_SYS(lseek),
    SCMP_SYS(close), SCMP_SYS(fcntl), SCMP_SYS(ftruncate), SCMP_SYS(fsync), SCMP_SYS(getdents64), SCMP_SYS(poll),
    SCMP_SYS(ppoll), SCMP_SYS(sendto), SCMP_SYS(recvfrom), SCMP_SYS(recvmsg), SCMP_SYS(shutdown), SCMP_SYS(pipe2),
    // What a path is, but not what it holds
    SCMP_SYS(fstat), SCMP_SYS(newfstatat), SCMP_SYS(statx), SCMP_SYS(access), SCMP_SYS(faccessat), SCMP_SYS(readlink),
    SCMP_SYS(readlinkat), SCMP_SYS(getcwd),
    // Memory
    SCMP_SYS(brk), SCMP_SYS(mmap), SCMP_SYS(munmap), SCMP_SYS(mremap), SCMP_SYS(mprotect), SCMP_SYS(madvise),
    // Threads and signals
    SCMP_SYS(futex), SCMP_SYS(set_robust_list), SCMP_SYS(rseq), SCMP_SYS(sched_yield), SCMP_SYS(sched_getaffinity),
    SCMP_SYS(rt_sigaction), SCMP_SYS(rt_sigprocmask), SCMP_SYS(rt_sigreturn), SCMP_SYS(sigaltstack),
    SCMP_SYS(restart_syscall), SCMP_SYS(pause), SCMP_SYS(exit), SCMP_SYS(exit_group),
    // Facts of the process and the machine
    SCMP_SYS(getpid), SCMP_SYS(gettid), SCMP_SYS(getuid), SCMP_SYS(geteuid), SCMP_SYS(getgid), SCMP_SYS(getegid),
    SCMP_SYS(uname), SCMP_SYS(sysinfo), SCMP_SYS(getrandom), SCMP_SYS(clock_gettime), SCMP_SYS(gettimeofday),
    SCMP_SYS(clock_nanosleep), SCMP_SYS(nanosleep)};

constexpr std::array kBrokeredCalls = {
    SCMP_SYS(open), SCMP_SYS(openat), SCMP_SYS(mkdir), SCMP_SYS(mkdirat), SCMP_SYS(unlink), SCMP_SYS(unlinkat),
    SCMP_SYS(rmdir), SCMP_SYS(rename), SCMP_SYS(renameat)};
// clang-format on

using CallArguments = std::array<long, 4>;

// The functions up to `on_brokered_call` allocate nothing, because malloc itself opens files.

/// A path that is too long is left empty, which names no file.
void write_call_path(std::array<char, PATH_MAX>& into, long folder, long address) {
  const auto* path = std::bit_cast<const char*>(address);
  std::size_t used = 0;
  if (path[0] != '/' && static_cast<int>(folder) != AT_FDCWD) {
    std::array<char, 32> link{};
    std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", static_cast<int>(folder));
    const auto size = readlink(link.data(), into.data(), into.size() - 1);
    if (size < 0) return;
    into[size] = '/';
    used = size + 1;
  }
  const auto size = std::strlen(path) + 1;
  if (used + size <= into.size()) {
    std::memcpy(&into[used], path, size);
  } else {
    into[0] = '\0';
  }
}

FileCall file_call_of(int number, CallArguments arguments) {
  const auto is = [&](int call) { return number == call; };
  if (is(SCMP_SYS(rename))) {
    arguments = {AT_FDCWD, arguments[0], AT_FDCWD, arguments[1]};
  } else if (is(SCMP_SYS(open)) || is(SCMP_SYS(mkdir))) {
    arguments = {AT_FDCWD, arguments[0], arguments[1], arguments[2]};
  } else if (is(SCMP_SYS(unlink)) || is(SCMP_SYS(rmdir))) {
    arguments = {AT_FDCWD, arguments[0], is(SCMP_SYS(rmdir)) ? AT_REMOVEDIR : 0};
  }
  FileCall call{.flags = static_cast<int>(arguments[2]), .mode = static_cast<unsigned>(arguments[3])};
  write_call_path(call.path, arguments[0], arguments[1]);
  if (is(SCMP_SYS(rename)) || is(SCMP_SYS(renameat))) {
    call.kind = FileCall::Kind::rename;
    write_call_path(call.target, arguments[2], arguments[3]);
  } else if (is(SCMP_SYS(mkdir)) || is(SCMP_SYS(mkdirat))) {
    call.kind = FileCall::Kind::make_folder;
  } else if (!is(SCMP_SYS(open)) && !is(SCMP_SYS(openat))) {
    call.kind = (call.flags & AT_REMOVEDIR) != 0 ? FileCall::Kind::remove_folder : FileCall::Kind::remove_file;
  }
  return call;
}

/// The result as the kernel gives it: a descriptor, 0, or a negative `errno`.
long ask_file_broker(const FileCall& call) {
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  int error = 0;
  iovec bytes{&error, sizeof error};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr reply{.msg_iov = &bytes, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  if (TEMP_FAILURE_RETRY(send(Channel::kFileSocket, &call, sizeof call, MSG_NOSIGNAL)) < 0 ||
      TEMP_FAILURE_RETRY(recvmsg(Channel::kFileSocket, &reply, 0)) <= 0) {
    return -EIO;
  }
  if (error != 0 || call.kind != FileCall::Kind::open) return -error;
  int file = -EMFILE;
  if (const cmsghdr* sent = CMSG_FIRSTHDR(&reply)) std::memcpy(&file, CMSG_DATA(sent), sizeof file);
  return file;
}

void on_brokered_call(int /*signal*/, siginfo_t* trap, void* context) {
  const int interrupted_errno = errno;
  auto& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  auto& result = machine.gregs[REG_RAX];
  const CallArguments arguments = {machine.gregs[REG_RDI], machine.gregs[REG_RSI], machine.gregs[REG_RDX],
                                   machine.gregs[REG_R10]};
#elif defined(__aarch64__)
  auto& result = machine.regs[0];
  CallArguments arguments{};
  std::copy_n(machine.regs, arguments.size(), arguments.begin());
#else
#error "abibot runs on x86_64 and aarch64"
#endif
  result = ask_file_broker(file_call_of(trap->si_syscall, arguments));
  errno = interrupted_errno;
}

/// The limit is on data, not on address space, so that mapping a large file to read it is free.
void limit_memory([[maybe_unused]] std::uint64_t megabytes) {
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
#ifndef ABIBOT_SANITIZED
  rlimit data{};
  getrlimit(RLIMIT_DATA, &data);
  data.rlim_cur = data.rlim_max = std::min<rlim_t>(data.rlim_max, megabytes << 20);
  if (setrlimit(RLIMIT_DATA, &data) != 0) throw system_error("cannot limit a parser's memory");
#endif
}

bool load_call_filter() {
  // Libraries take ENOSYS for an old kernel, and try a plainer call: `clone` for `clone3`, `rename` for `link`.
  const std::unique_ptr<void, decltype(&seccomp_release)> filter(seccomp_init(SCMP_ACT_ERRNO(ENOSYS)), seccomp_release);
  const auto allow_if = [&](int call, scmp_arg_cmp condition) {
    return seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, call, 1, &condition) == 0;
  };
  const auto add = [&](std::uint32_t action, const auto& calls) {
    return std::ranges::all_of(calls, [&](int call) { return seccomp_rule_add(filter.get(), action, call, 0) == 0; });
  };
  return filter != nullptr && add(SCMP_ACT_ALLOW, kFreeCalls) && add(SCMP_ACT_TRAP, kBrokeredCalls) &&
         allow_if(SCMP_SYS(clone), {0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD}) &&
         allow_if(SCMP_SYS(tgkill), {0, SCMP_CMP_EQ, static_cast<scmp_datum_t>(getpid())}) &&
         allow_if(SCMP_SYS(prlimit64), {0, SCMP_CMP_EQ, 0}) && seccomp_load(filter.get()) == 0;
}

}  // namespace

void confine_process(std::uint64_t memory_mb) {
  limit_memory(memory_mb);
  struct sigaction action{};
  action.sa_sigaction = on_brokered_call;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSYS, &action, nullptr);
  sigprocmask(SIG_SETMASK, &action.sa_mask, nullptr);
  if (!load_call_filter()) {
    throw Error("cannot confine a parser: the kernel refused a seccomp filter", Error::Kind::unavailable);
  }
}

}  // namespace abibot
