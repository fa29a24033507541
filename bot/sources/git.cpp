#include "bot/sources/git.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/sources/libgit.hpp"

namespace abibot {
namespace {

/// A few trees that name each other many times can describe billions of paths.
constexpr std::size_t kMostTreeEntries = 2'000'000;
constexpr std::size_t kLongestPath = 4096;
constexpr int kMostLinks = 8;

using Commit = GitHandle<git_commit, git_commit_free>;
using Tree = GitHandle<git_tree, git_tree_free>;
using TreeEntry = GitHandle<git_tree_entry, git_tree_entry_free>;
using Object = GitHandle<git_object, git_object_free>;

git_oid oid_of(const std::string& hex) {
  git_oid id{};
  check_git(git_oid_fromstr(&id, hex.c_str()), hex + " is not an object id");
  return id;
}

std::string hex_of(const git_oid* id) {
  return git_oid_tostr_s(id);
}

bool is_folder(const git_tree_entry* entry) {
  return entry != nullptr && git_tree_entry_type(entry) == GIT_OBJECT_TREE;
}

GitFile file_of(const git_tree_entry* entry, const std::string& path) {
  return {path, hex_of(git_tree_entry_id(entry)), git_tree_entry_filemode(entry) == GIT_FILEMODE_LINK};
}

/// Visits the files in which two trees differ. A tree that is null is empty.
class TreeWalk {
 public:
  using Visit = std::function<void(const std::string& path, const git_tree_entry*)>;

  TreeWalk(git_repository* repository, Visit visit) : repository_(repository), visit_(std::move(visit)) {}

  void entries(const git_tree_entry* before, const git_tree_entry* after, const std::string& path) {
    if (++visited_ > kMostTreeEntries) throw Error(fmt::format("a commit has more than {} files", kMostTreeEntries));
    if (path.size() > kLongestPath) throw Error(fmt::format("a commit has a path of more than {} bytes", kLongestPath));
    if (is_folder(before) || is_folder(after)) trees(open(before, path).get(), open(after, path).get(), path + "/");
    for (const auto* entry : {after, before}) {
      if (entry != nullptr && git_tree_entry_type(entry) == GIT_OBJECT_BLOB) return visit_(path, entry);
    }
  }

  void trees(const git_tree* before, const git_tree* after, const std::string& prefix) {
    for (const git_tree* tree : {after, before}) {
      const git_tree* other = tree == after ? before : after;
      for (std::size_t i = 0; tree != nullptr && i < git_tree_entrycount(tree); ++i) {
        const auto* entry = git_tree_entry_byindex(tree, i);
        const char* name = git_tree_entry_name(entry);
        const auto* twin = other != nullptr ? git_tree_entry_byname(other, name) : nullptr;
        if (twin == nullptr ||
            (tree == after && git_oid_equal(git_tree_entry_id(entry), git_tree_entry_id(twin)) == 0)) {
          entries(twin, entry, prefix + name);
        }
      }
    }
  }

 private:
  Tree open(const git_tree_entry* entry, const std::string& path) const {
    Tree tree;
    if (is_folder(entry))
      check_git(git_tree_lookup(tree.out(), repository_, git_tree_entry_id(entry)), "cannot read " + path);
    return tree;
  }

  git_repository* repository_;
  Visit visit_;
  std::size_t visited_ = 0;
};

}  // namespace

struct GitRepository::State {
  Commit commit(const std::string& id) const {
    Commit found;
    const auto oid = oid_of(id);
    check_git(git_commit_lookup(found.out(), repository.get(), &oid), "cannot read commit " + id, Error::Kind::absent);
    return found;
  }

  Tree root(const std::string& id) const {
    Tree tree;
    check_git(git_commit_tree(tree.out(), commit(id).get()), "cannot read the files of commit " + id);
    return tree;
  }

  /// Null if there is none.
  TreeEntry entry(const std::string& id, const std::string& at) const {
    TreeEntry found;
    const int result = git_tree_entry_bypath(found.out(), root(id).get(), at.c_str());
    const bool no_such_path = result == GIT_ENOTFOUND && git_error_last()->klass == GIT_ERROR_TREE;
    if (!no_such_path) check_git(result, "cannot read " + at);
    return found;
  }

  std::filesystem::path path;
  GitHandle<git_repository, git_repository_free> repository;
  /// libgit2 locks its object store, but not all of a repository's other state.
  std::mutex references;
};

GitRepository::GitRepository(const std::filesystem::path& path) : state_(std::make_shared<State>()) {
  start_libgit();
  state_->path = path;
  const int result = git_repository_open_ext(state_->repository.out(), path.c_str(), 0, nullptr);
  if (result == GIT_ENOTFOUND) throw Error(path.string() + " is not in a git repository", Error::Kind::usage);
  check_git(result, "cannot open the repository " + path.string(), Error::Kind::usage);
  GitHandle<git_odb, git_odb_free> objects;
  check_git(git_repository_odb(objects.out(), state_->repository.get()), "cannot read the objects of " + path.string());
}

GitRepository GitRepository::open_mirror(const std::filesystem::path& path) {
  start_libgit();
  GitHandle<git_repository, git_repository_free> repository;
  if (git_repository_open_bare(repository.out(), path.c_str()) != 0) {
    check_git(git_repository_init(repository.out(), path.c_str(), 1), "cannot create " + path.string(),
              Error::Kind::unavailable);
  }
  return GitRepository(path);
}

const std::filesystem::path& GitRepository::path() const {
  return state_->path;
}

bool GitRepository::shallow() const {
  return git_repository_is_shallow(state_->repository.get()) == 1;
}

std::optional<std::string> GitRepository::remote_url(const std::string& name) const {
  const std::lock_guard lock(state_->references);
  GitHandle<git_remote, git_remote_free> remote;
  if (git_remote_lookup(remote.out(), state_->repository.get(), name.c_str()) != 0) return std::nullopt;
  const char* url = git_remote_url(remote.get());
  return url != nullptr ? std::optional<std::string>(url) : std::nullopt;
}

std::optional<std::string> GitRepository::find_commit(const std::string& revision) const {
  const std::lock_guard lock(state_->references);
  Object named;
  Object peeled;
  if (git_revparse_single(named.out(), state_->repository.get(), revision.c_str()) != 0 ||
      git_object_peel(peeled.out(), named.get(), GIT_OBJECT_COMMIT) != 0) {
    return std::nullopt;
  }
  return hex_of(git_object_id(peeled.get()));
}

std::string GitRepository::commit(const std::string& revision) const {
  if (auto id = find_commit(revision)) return *id;
  throw Error(fmt::format("{} has no revision {}{}", path().string(), revision,
                          shallow() ? "; it is a shallow clone, so fetch more history" : ""),
              Error::Kind::absent);
}

std::vector<std::string> GitRepository::parents(const std::string& commit) const {
  const auto found = state_->commit(commit);
  std::vector<std::string> ids(git_commit_parentcount(found.get()));
  for (unsigned i = 0; i < ids.size(); ++i) ids[i] = hex_of(git_commit_parent_id(found.get(), i));
  return ids;
}

std::optional<std::string> GitRepository::merge_base(const std::string& a, const std::string& b) const {
  // The commonest case, and the only one that a shallow clone can answer.
  if (a == b || std::ranges::count(parents(b), a) > 0) return a;
  const std::lock_guard lock(state_->references);
  const auto one = oid_of(a);
  const auto other = oid_of(b);
  git_oid base{};
  if (git_merge_base(&base, state_->repository.get(), &one, &other) != 0) return std::nullopt;
  return hex_of(&base);
}

std::int64_t GitRepository::commit_time(const std::string& commit) const {
  return git_commit_time(state_->commit(commit).get());
}

std::vector<GitRef> GitRepository::refs(const std::string& prefix) const {
  const std::lock_guard lock(state_->references);
  GitHandle<git_reference_iterator, git_reference_iterator_free> iterator;
  check_git(git_reference_iterator_glob_new(iterator.out(), state_->repository.get(), (prefix + "*").c_str()),
            "cannot list the refs of " + path().string());
  std::vector<GitRef> found;
  while (true) {
    GitHandle<git_reference, git_reference_free> reference;
    if (git_reference_next(reference.out(), iterator.get()) != 0) break;
    Object peeled;
    if (git_reference_peel(peeled.out(), reference.get(), GIT_OBJECT_COMMIT) != 0) continue;
    found.push_back({git_reference_name(reference.get()) + prefix.size(), hex_of(git_object_id(peeled.get()))});
  }
  std::ranges::sort(found, {}, &GitRef::name);
  return found;
}

std::vector<GitFile> GitRepository::list(const std::string& commit, const std::string& path,
                                         const std::function<bool(std::string_view)>& wanted) const {
  std::vector<GitFile> files;
  TreeWalk walk(state_->repository.get(), [&](const std::string& at, const git_tree_entry* entry) {
    if (!wanted || wanted(at)) files.push_back(file_of(entry, at));
  });
  const auto start = resolve_path("", path);
  if (!start) return files;
  if (start->empty()) {
    walk.trees(nullptr, state_->root(commit).get(), "");
  } else {
    walk.entries(nullptr, state_->entry(commit, *start).get(), *start);
  }
  return files;
}

std::optional<std::string> GitRepository::object_id(const std::string& commit, const std::string& path) const {
  if (path.empty()) return hex_of(git_commit_tree_id(state_->commit(commit).get()));
  const auto entry = state_->entry(commit, path);
  if (entry.get() == nullptr) return std::nullopt;
  return hex_of(git_tree_entry_id(entry.get()));
}

std::string GitRepository::read(const GitFile& file, std::uint64_t limit) const {
  GitHandle<git_odb, git_odb_free> objects;
  check_git(git_repository_odb(objects.out(), state_->repository.get()), "cannot read " + file.path);
  const auto id = oid_of(file.blob);
  std::size_t size = 0;
  git_object_t type{};
  const int result = git_odb_read_header(&size, &type, objects.get(), &id);
  if (result == GIT_ENOTFOUND) {
    throw Error(file.path + " is not in this clone; fetch without a filter", Error::Kind::unavailable);
  }
  check_git(result, "cannot read " + file.path);
  if (size > limit) throw Error(fmt::format("{} is longer than the limit of {} bytes", file.path, limit));
  GitHandle<git_odb_object, git_odb_object_free> blob;
  check_git(git_odb_read(blob.out(), objects.get(), &id), "cannot read " + file.path);
  return {static_cast<const char*>(git_odb_object_data(blob.get())), git_odb_object_size(blob.get())};
}

std::optional<std::string> GitRepository::read(const std::string& commit, const std::string& path,
                                               std::uint64_t limit) const {
  auto at = resolve_path("", path);
  for (int links = 0; at && !at->empty() && links <= kMostLinks; ++links) {
    const auto entry = state_->entry(commit, *at);
    if (entry.get() == nullptr || git_tree_entry_type(entry.get()) != GIT_OBJECT_BLOB) break;
    const auto file = file_of(entry.get(), *at);
    auto bytes = read(file, limit);
    if (!file.link) return bytes;
    at = bytes.starts_with('/') ? std::nullopt : resolve_path(folder_of(file.path), bytes);
  }
  return std::nullopt;
}

std::vector<std::string> GitRepository::changed_paths(const std::string& from, const std::string& to) const {
  std::vector<std::string> paths;
  TreeWalk(state_->repository.get(), [&](const std::string& path, const git_tree_entry* /*entry*/) {
    paths.push_back(path);
  }).trees(state_->root(from).get(), state_->root(to).get(), "");
  std::ranges::sort(paths);
  return paths;
}

}  // namespace abibot
