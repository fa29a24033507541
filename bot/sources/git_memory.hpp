#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>

#include <git2/sys/odb_backend.h>

#include "bot/sources/libgit.hpp"

namespace abibot {

/// A backend of libgit2's object store that takes all writes and keeps them in memory. Unlike libgit2's own `mempack`,
/// it has a lock, and can stand for a file on disk without reading it.
class MemoryObjects : git_odb_backend {
 public:
  /// Puts one in front of the store's backends, which become read-only. The store owns it.
  static MemoryObjects& attach(git_odb* store);

  /// A blob that is read from the file when it is wanted. Its id comes from the file's path, size and times.
  git_oid add_unread_file(const std::filesystem::path& file);

 private:
  struct Object {
    git_object_t type = GIT_OBJECT_BLOB;
    std::size_t size = 0;
    std::string bytes;
    /// Holds the bytes, unless it is empty.
    std::filesystem::path file;
  };

  MemoryObjects();

  /// Null if there is none. Objects are never removed or changed, so the pointer stays good.
  const Object* find(const git_oid& id);
  void add(const git_oid& id, Object&& object);
  int copy_out(void** bytes, std::size_t* size, git_object_t* type, const git_oid& id);

  std::mutex mutex_;
  std::map<git_oid, Object, GitIdOrder> objects_;
};

}  // namespace abibot
