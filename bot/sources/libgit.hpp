#pragma once

#include <memory>
#include <string>

#include <git2.h>

#include "abibot/error.hpp"

// What the files that call libgit2 share.

namespace abibot {

/// Owns what a libgit2 call returns through `out()`.
template <class T, void (*Free)(T*)>
class GitHandle {
 public:
  GitHandle() = default;
  GitHandle(GitHandle&& other) noexcept { std::swap(pointer_, other.pointer_); }
  ~GitHandle() { Free(pointer_); }

  T** out() { return &pointer_; }
  T* get() const { return pointer_; }

 private:
  T* pointer_ = nullptr;
};

struct GitIdOrder {
  bool operator()(const git_oid& a, const git_oid& b) const { return git_oid_cmp(&a, &b) < 0; }
};

/// Starts libgit2 once.
void start_libgit();

/// Throws an Error of `doing` and libgit2's message if the result is negative.
void check_git(int result, const std::string& doing, Error::Kind kind = Error::Kind::input);

}  // namespace abibot
