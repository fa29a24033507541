#include "bot/sources/git.hpp"

#include <algorithm>
#include <mutex>
#include <span>

#include <fmt/format.h>

#include "analyzers/base/sandbox/sanitized.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/sources/git_state.hpp"

namespace abibot {
namespace {

/// A few trees that name each other many times can describe billions of paths.
constexpr std::size_t kMostTreeEntries = 2'000'000;
constexpr std::size_t kLongestPath = 4096;
constexpr int kMostLinks = 8;

using Object = GitHandle<git_object, git_object_free>;

GitFile file_of(const git_tree_entry* entry, const std::string& path) {
  const git_filemode_t mode = git_tree_entry_filemode(entry);
  return {.path = path,
          .blob = hex_of(git_tree_entry_id(entry)),
          .link = mode == GIT_FILEMODE_LINK,
          .executable = mode == GIT_FILEMODE_BLOB_EXECUTABLE,
          .submodule = mode == GIT_FILEMODE_COMMIT};
}

/// Visits the files and submodules in which two trees differ. A tree that is null is empty.
class TreeWalk {
 public:
  using Visit = std::function<void(const std::string& path, const git_tree_entry*)>;

  TreeWalk(git_repository* repository, Visit visit) : repository_(repository), visit_(std::move(visit)) {}

  void entries(const git_tree_entry* before, const git_tree_entry* after, const std::string& path) {
    if (++visited_ > kMostTreeEntries) {
      throw Error(fmt::format("a commit has more than {} files", kMostTreeEntries), Error::Kind::limit);
    }
    if (path.size() > kLongestPath) {
      throw Error(fmt::format("a commit has a path of more than {} bytes", kLongestPath), Error::Kind::limit);
    }
    if (is_folder(before) || is_folder(after)) trees(open(before, path).get(), open(after, path).get(), path + "/");
    for (const auto* entry : {after, before}) {
      if (entry != nullptr && !is_folder(entry)) return visit_(path, entry);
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
  GitTree open(const git_tree_entry* entry, const std::string& path) const {
    GitTree tree;
    if (!is_folder(entry)) return tree;
    check_git(git_tree_lookup(tree.out(), repository_, git_tree_entry_id(entry)), "cannot read " + path);
    return tree;
  }

  git_repository* repository_;
  Visit visit_;
  std::size_t visited_ = 0;
};

}  // namespace

GitCommit GitRepository::State::commit(const std::string& id) const {
  GitCommit found;
  const auto oid = oid_of(id);
  check_git(git_commit_lookup(found.out(), repository.get(), &oid), "cannot read commit " + id, Error::Kind::absent);
  return found;
}

GitTree GitRepository::State::root(const std::string& id) const {
  GitTree tree;
  check_git(git_commit_tree(tree.out(), commit(id).get()), "cannot read the files of commit " + id);
  return tree;
}

GitTreeEntry GitRepository::State::entry(const std::string& id, const std::string& at) const {
  GitTreeEntry found;
  const int result = git_tree_entry_bypath(found.out(), root(id).get(), at.c_str());
  const bool no_such_path = result == GIT_ENOTFOUND && git_error_last()->klass == GIT_ERROR_TREE;
  if (!no_such_path) check_git(result, "cannot read " + at);
  return found;
}

GitRepository::GitRepository(const std::filesystem::path& path) : state_(std::make_shared<State>()) {
  start_libgit();
  state_->path = path;
  const int result = git_repository_open_ext(state_->repository.out(), path.c_str(), 0, nullptr);
  if (result == GIT_ENOTFOUND) throw Error(path.string() + " is not in a git repository", Error::Kind::usage);
  check_git(result, "cannot open the repository " + path.string(), Error::Kind::usage);
  check_git(git_repository_odb(state_->objects.out(), state_->repository.get()),
            "cannot read the objects of " + path.string());
  state_->memory = &MemoryObjects::attach(state_->objects.get());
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

std::optional<std::filesystem::path> GitRepository::work_folder() const {
  const char* folder = git_repository_workdir(state_->repository.get());
  if (folder == nullptr) return std::nullopt;
  // libgit2 ends the path with a slash.
  return std::filesystem::path(folder).parent_path();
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

std::vector<std::string> GitRepository::merge_bases(const std::string& a, const std::string& b) const {
  // The commonest case, and the only one that a shallow clone can answer.
  if (a == b || std::ranges::count(parents(b), a) > 0) return {a};
  const std::lock_guard lock(state_->references);
  const auto one = oid_of(a);
  const auto other = oid_of(b);
  git_oidarray found{};
  const std::unique_ptr<git_oidarray, void (*)(git_oidarray*)> owner(&found, git_oidarray_dispose);
  std::vector<std::string> bases;
  // libgit2 1.5 leaks its queue when the walk meets a commit that a shallow mirror lacks.
  [[maybe_unused]] const LeaksExcused not_ours{};
  if (git_merge_bases(&found, state_->repository.get(), &one, &other) != 0) return bases;
  for (const git_oid& base : std::span(found.ids, found.count)) bases.push_back(hex_of(&base));
  return bases;
}

std::optional<std::string> GitRepository::merge_base(const std::string& a, const std::string& b) const {
  const auto bases = merge_bases(a, b);
  return bases.empty() ? std::nullopt : std::optional(bases.front());
}

bool GitRepository::has_files(const std::string& commit) const {
  std::vector<git_oid> pending = {*git_commit_tree_id(state_->commit(commit).get())};
  const std::lock_guard lock(state_->references);
  std::set<git_oid, GitIdOrder> visited;
  while (!pending.empty()) {
    const git_oid id = pending.back();
    pending.pop_back();
    if (state_->whole_trees.contains(id) || !visited.insert(id).second) continue;
    GitTree tree;
    if (git_tree_lookup(tree.out(), state_->repository.get(), &id) != 0) return false;
    for (std::size_t i = 0; i < git_tree_entrycount(tree.get()); ++i) {
      const git_tree_entry* entry = git_tree_entry_byindex(tree.get(), i);
      if (is_folder(entry)) pending.push_back(*git_tree_entry_id(entry));
      if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB &&
          git_odb_exists(state_->objects.get(), git_tree_entry_id(entry)) != 1) {
        return false;
      }
    }
  }
  state_->whole_trees.merge(visited);
  return true;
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
                                         const std::function<bool(std::string_view)>& wanted,
                                         Submodules submodules) const {
  std::vector<GitFile> files;
  TreeWalk walk(state_->repository.get(), [&](const std::string& at, const git_tree_entry* entry) {
    if (submodules == Submodules::skip && git_tree_entry_type(entry) == GIT_OBJECT_COMMIT) return;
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
  if (file.submodule) throw Error(file.path + " is a submodule", Error::Kind::opaque);
  const auto id = oid_of(file.blob);
  std::size_t size = 0;
  git_object_t type{};
  const int result = git_odb_read_header(&size, &type, state_->objects.get(), &id);
  if (result == GIT_ENOTFOUND) {
    throw Error(file.path + " is not in this clone; fetch without a filter", Error::Kind::unavailable);
  }
  check_git(result, "cannot read " + file.path);
  if (size > limit) {
    throw Error(fmt::format("{} is longer than the limit of {} bytes", file.path, limit), Error::Kind::limit);
  }
  GitHandle<git_odb_object, git_odb_object_free> blob;
  check_git(git_odb_read(blob.out(), state_->objects.get(), &id), "cannot read " + file.path);
  return {static_cast<const char*>(git_odb_object_data(blob.get())), git_odb_object_size(blob.get())};
}

std::optional<GitFile> GitRepository::find_file(const std::string& commit, const std::string& path) const {
  auto at = resolve_path("", path);
  for (int links = 0; at && !at->empty() && links <= kMostLinks; ++links) {
    // The longest start of the path that exists is the file, or may be a link to one of its folders.
    std::optional<GitFile> found;
    for (std::string start = *at; !found && !start.empty(); start = std::string(folder_of(start))) {
      const auto entry = state_->entry(commit, start);
      if (entry.get() == nullptr) continue;
      if (git_tree_entry_type(entry.get()) != GIT_OBJECT_BLOB) return std::nullopt;
      found = file_of(entry.get(), start);
    }
    if (!found || !found->link) return found && found->path == *at ? found : std::nullopt;
    const std::string target = read(*found, kLongestPath);
    if (target.starts_with('/')) break;
    at = resolve_path(folder_of(found->path), target + at->substr(found->path.size()));
  }
  return std::nullopt;
}

std::optional<std::string> GitRepository::read(const std::string& commit, const std::string& path,
                                               std::uint64_t limit) const {
  const auto file = find_file(commit, path);
  if (!file) return std::nullopt;
  return read(*file, limit);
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
