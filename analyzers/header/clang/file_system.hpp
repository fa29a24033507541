#pragma once

#include <string_view>

#include <llvm/Support/VirtualFileSystem.h>

#include "analyzers/header/header_files.hpp"
#include "analyzers/header/system_headers.hpp"

namespace abibot {

/// Where Clang sees the HeaderFiles.
inline constexpr std::string_view kTreeMount = "/abibot/tree/";
/// Two include folders that hold whatever `HeaderFiles::find` finds, so that no include path has to be known. The first
/// is searched before the system's folders and offers public headers alone; the last offers the rest.
inline constexpr std::string_view kFirstMount = "/abibot/first/";
inline constexpr std::string_view kLastMount = "/abibot/last/";

/// Those three, and the files that really lie in the system's include folders. The arguments must outlive it.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> confined_file_system(const HeaderFiles& files,
                                                                     const SystemHeaders& system);

}  // namespace abibot
