#pragma once

// ABIBOT_SANITIZED is defined under ASan and TSan, whose shadow memory rules out limits on memory.

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define ABIBOT_SANITIZED
#endif
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define ABIBOT_SANITIZED
#endif

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#include <sanitizer/lsan_interface.h>
#define ABIBOT_CHECKS_LEAKS
#endif
#endif

namespace abibot {

/// While one exists, what its thread allocates is not reported as a leak.
#ifdef ABIBOT_CHECKS_LEAKS
using LeaksExcused = __lsan::ScopedDisabler;
#else
struct LeaksExcused {};
#endif

}  // namespace abibot
