#include "analyzers/header/clang/file_system.hpp"

#include <algorithm>

#include <clang/Basic/LLVM.h>
#include <fmt/format.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/cuda_stand_ins.hpp"
#include "analyzers/header/scan.hpp"

namespace abibot {
namespace {

class ConfinedFileSystem : public llvm::vfs::FileSystem {
 public:
  ConfinedFileSystem(const HeaderFiles& files, const SystemHeaders& system) : files_(files), system_(system) {
    std::vector<std::string> folders = files.options().system_include;
    extend(folders, system.c);
    extend(folders, system.cxx);
    for (const auto& folder : folders) {
      llvm::SmallString<128> real;
      if (!disk_->getRealPath(folder, real)) allowed_.push_back(real.str().str());
    }
  }

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    const std::string name = normalised(path);
    if (!is_in_memory(name)) return is_allowed(path) ? disk_->status(path) : absent();
    if (mount(name)) return renamed(memory_->status(name), path);
    // Clang asks for a file's folder before it asks for the file, so whatever is no file here is a folder.
    return llvm::vfs::Status(path, llvm::sys::fs::UniqueID(0, std::hash<std::string>()(name)), {}, 0, 0, 0,
                             llvm::sys::fs::file_type::directory_file, llvm::sys::fs::all_read);
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const std::string name = normalised(path);
    if (is_in_memory(name)) return mount(name) ? memory_->openFileForRead(name) : absent();
    return is_allowed(path) ? disk_->openFileForRead(path) : absent();
  }

  llvm::vfs::directory_iterator dir_begin(const llvm::Twine& /*folder*/, std::error_code& failure) override {
    failure = absent();
    return {};
  }
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override { return std::string("/abibot"); }
  std::error_code setCurrentWorkingDirectory(const llvm::Twine& /*folder*/) override { return {}; }

 private:
  static std::error_code absent() { return std::make_error_code(std::errc::no_such_file_or_directory); }

  static std::string normalised(const llvm::Twine& path) {
    const std::string text = path.str();
    return "/" + resolve_path(text.starts_with('/') ? "" : "abibot", text).value_or("");
  }

  static llvm::ErrorOr<llvm::vfs::Status> renamed(llvm::ErrorOr<llvm::vfs::Status> status, const llvm::Twine& path) {
    return status ? llvm::vfs::Status::copyWithNewName(*status, path) : status;
  }

  bool is_allowed(const llvm::Twine& path) const {
    llvm::SmallString<128> real;
    if (!llvm::sys::path::is_absolute(path) || !disk_->exists(path) || disk_->getRealPath(path, real)) return false;
    return lies_in_allowed(real.str());
  }

  bool lies_in_allowed(std::string_view name) const {
    return std::ranges::any_of(allowed_, [&](const std::string& folder) { return lies_in(name, folder); });
  }

  /// An archive that is unpacked in `/abibot` has its system headers there, on disk.
  bool is_in_memory(const std::string& name) const { return name.starts_with("/abibot/") && !lies_in_allowed(name); }

  /// The text of a file in one of the two include folders.
  std::string found_text(std::string_view name, bool first) const {
    if (!is_header_like(name) || (first && is_runtime_header(system_, name))) return {};
    auto path = files_.find(name);
    // `acme/cuda.h` does not mean itself by `<cuda.h>`.
    const std::string* text = path && *path != name && !contains(name, "/") ? files_.read(*path) : nullptr;
    if (text != nullptr && contains(*text, fmt::format("<{}>", name)) && has(scan_header(*text).includes, name))
      path.reset();
    if (path && (!first || files_.is_public(*path))) return fmt::format("#include \"{}{}\"\n", kTreeMount, *path);
    return first ? std::string() : cuda_stand_in(name);
  }

  /// Makes the file exist in memory if it should, and says whether it does.
  bool mount(const std::string& name) {
    const auto [entry, unknown] = mounted_.try_emplace(name, false);
    if (!unknown) return entry->second;
    if (name.starts_with(kTreeMount)) {
      const std::string* text = files_.read(name.substr(kTreeMount.size()));
      entry->second = text != nullptr && memory_->addFile(name, 0, llvm::MemoryBuffer::getMemBuffer(*text, name));
    } else if (const bool first = name.starts_with(kFirstMount); first || name.starts_with(kLastMount)) {
      const std::string text = found_text(name.substr((first ? kFirstMount : kLastMount).size()), first);
      entry->second = !text.empty() && memory_->addFile(name, 0, llvm::MemoryBuffer::getMemBufferCopy(text, name));
    }
    return entry->second;
  }

  const HeaderFiles& files_;
  const SystemHeaders& system_;
  std::vector<std::string> allowed_;
  std::map<std::string, bool> mounted_;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk_ = llvm::vfs::getRealFileSystem();
  llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> memory_ =
      llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
};

}  // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> confined_file_system(const HeaderFiles& files,
                                                                     const SystemHeaders& system) {
  return llvm::makeIntrusiveRefCnt<ConfinedFileSystem>(files, system);
}

}  // namespace abibot
