#include "bot/sources/libgit.hpp"

#include <array>
#include <mutex>

namespace abibot {

void start_libgit() {
  static std::once_flag once;
  std::call_once(once, [] {
    git_libgit2_init();
    // Nothing in a repository is run, so one that another user owns, as in a container action, is safe to read.
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    // Sparse and partial checkouts declare these; a blob that they lack is reported when it is wanted.
    std::array extensions = {"worktreeconfig", "partialclone"};
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
    // Objects are hashed when they are fetched, and zlib checks them on every read.
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    // A merge in memory may name blobs that a partial clone lacks.
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 0);
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, std::size_t{1} << 20);
    // A review must not depend on the configuration of the user who runs it.
    for (const int level : {GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG, GIT_CONFIG_LEVEL_GLOBAL}) {
      git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
    }
  });
}

void check_git(int result, const std::string& doing, Error::Kind kind) {
  if (result >= 0) return;
  const git_error* last = git_error_last();
  throw Error(doing + ": " + (last != nullptr ? last->message : "libgit2 failed"), kind);
}

}  // namespace abibot
