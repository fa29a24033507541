#include "bot/sources/git_memory.hpp"

#include <algorithm>
#include <memory>

#include <fmt/format.h>
#include <sys/stat.h>

#include "analyzers/base/system/files.hpp"

namespace abibot {
namespace {

/// Above those of libgit2's loose and packed objects.
constexpr int kBackendPriority = 1000;

/// No exception may pass through libgit2.
int without_throwing(const auto& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    git_error_set_str(GIT_ERROR_ODB, error.what());
    return GIT_ERROR;
  }
}

}  // namespace

MemoryObjects::MemoryObjects() : git_odb_backend{} {
  static constexpr auto kSelf = [](git_odb_backend* backend) { return static_cast<MemoryObjects*>(backend); };
  version = GIT_ODB_BACKEND_VERSION;
  read = [](void** bytes, std::size_t* size, git_object_t* type, git_odb_backend* backend, const git_oid* id) {
    return without_throwing([&] { return kSelf(backend)->copy_out(bytes, size, type, *id); });
  };
  read_header = [](std::size_t* size, git_object_t* type, git_odb_backend* backend, const git_oid* id) -> int {
    const Object* object = kSelf(backend)->find(*id);
    if (object == nullptr) return GIT_ENOTFOUND;
    *size = object->size;
    *type = object->type;
    return GIT_OK;
  };
  exists = [](git_odb_backend* backend, const git_oid* id) { return kSelf(backend)->find(*id) != nullptr ? 1 : 0; };
  write = [](git_odb_backend* backend, const git_oid* id, const void* bytes, std::size_t size, git_object_t type) {
    return without_throwing([&] {
      kSelf(backend)->add(*id, {type, size, std::string(static_cast<const char*>(bytes), size)});
      return 0;
    });
  };
  free = [](git_odb_backend* backend) { const std::unique_ptr<MemoryObjects> owned(kSelf(backend)); };
}

MemoryObjects& MemoryObjects::attach(git_odb* store) {
  for (std::size_t index = 0; index < git_odb_num_backends(store); ++index) {
    git_odb_backend* disk = nullptr;
    check_git(git_odb_get_backend(&disk, store, index), "cannot read the object store");
    disk->write = nullptr;
    disk->writestream = nullptr;
    // Writing an object that exists would otherwise touch its file.
    disk->freshen = nullptr;
  }
  std::unique_ptr<MemoryObjects> memory(new MemoryObjects);
  check_git(git_odb_add_backend(store, memory.get(), kBackendPriority), "cannot keep objects in memory");
  return *memory.release();
}

git_oid MemoryObjects::add_unread_file(const std::filesystem::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) throw system_error("cannot read " + file.string());
  const std::string identity = fmt::format("{} {} {} {}.{}", file.string(), status.st_ino, status.st_size,
                                           status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  git_oid id{};
  // Hashed as a tag, it cannot be the id of a real blob.
  check_git(git_odb_hash(&id, identity.data(), identity.size(), GIT_OBJECT_TAG), "cannot name " + file.string());
  add(id, {.size = static_cast<std::size_t>(status.st_size), .file = file});
  return id;
}

const MemoryObjects::Object* MemoryObjects::find(const git_oid& id) {
  const std::lock_guard lock(mutex_);
  const auto found = objects_.find(id);
  return found == objects_.end() ? nullptr : &found->second;
}

void MemoryObjects::add(const git_oid& id, Object&& object) {
  const std::lock_guard lock(mutex_);
  objects_.insert({id, std::move(object)});
}

int MemoryObjects::copy_out(void** bytes, std::size_t* size, git_object_t* type, const git_oid& id) {
  const Object* object = find(id);
  if (object == nullptr) return GIT_ENOTFOUND;
  const std::string from_disk = object->file.empty() ? "" : read_file(object->file, object->size);
  const std::string& content = object->file.empty() ? object->bytes : from_disk;
  // libgit2 expects a null byte behind an object.
  auto* copy = static_cast<char*>(git_odb_backend_data_alloc(this, content.size() + 1));
  if (copy == nullptr) return GIT_ERROR;
  std::copy_n(content.c_str(), content.size() + 1, copy);
  *bytes = copy;
  *size = content.size();
  *type = object->type;
  return GIT_OK;
}

}  // namespace abibot
