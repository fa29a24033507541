#include "bot/forge/standing.hpp"

#include <cereal/cereal.hpp>
#include <cereal/types/chrono.hpp>
#include <sys/mman.h>
#include <unistd.h>

#include "analyzers/base/sandbox/codec.hpp"

namespace abibot {
namespace {

/// Locks the file from its offset on, which nothing moves from the start.
class StandingLock {
 public:
  explicit StandingLock(int file) : file_(file) {
    if (TEMP_FAILURE_RETRY(lockf(file_, F_LOCK, 0)) != 0) throw system_error("cannot lock the forge's rate limits");
  }
  StandingLock(const StandingLock&) = delete;
  StandingLock& operator=(const StandingLock&) = delete;
  ~StandingLock() { [[maybe_unused]] const int result = lockf(file_, F_ULOCK, 0); }

 private:
  int file_;
};

}  // namespace

SharedStanding::SharedStanding(int inherited)
    : file_(inherited >= 0 ? inherited : memfd_create("abibot-standing", MFD_CLOEXEC)) {
  if (file_.get() < 0) throw system_error("cannot keep the forge's rate limits in memory");
}

void SharedStanding::update(const std::function<void(ForgeStanding&)>& change) {
  const std::lock_guard threads(mutex_);
  const StandingLock processes(file_.get());
  std::string before(size_of(file_.get()), '\0');
  if (pread(file_.get(), before.data(), before.size(), 0) < 0) before.clear();
  ForgeStanding standing;
  try {
    if (!before.empty()) standing = decode<ForgeStanding>(before);
  } catch (const Error&) {
    standing = {};  // A process was killed in the middle of its write.
  }
  change(standing);
  const std::string after = encode(standing);
  if (after != before && (ftruncate(file_.get(), 0) != 0 || pwrite(file_.get(), after.data(), after.size(), 0) < 0)) {
    throw system_error("cannot keep the forge's rate limits in memory");
  }
}

ForgeStanding SharedStanding::read() {
  ForgeStanding copy;
  update([&](const ForgeStanding& standing) { copy = standing; });
  return copy;
}

}  // namespace abibot
