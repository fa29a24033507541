#pragma once

#include <cstdint>

namespace abibot {

/// Limits this process's memory, and leaves it only the system calls that compute and that use its open descriptors.
/// The calls that open or change a file by its path go to the parent's FileBroker instead, so libraries such as Clang
/// and libgit2 work unchanged. It needs nothing of the kernel but seccomp, and throws an Error if that is refused.
void confine_process(std::uint64_t memory_mb);

}  // namespace abibot
