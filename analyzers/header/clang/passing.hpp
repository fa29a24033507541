#pragma once

#include <string>

namespace clang {
class RecordDecl;
}

namespace abibot {

/// `Record::passing` of a complete, valid record, by the calling convention of the platform that is being read.
std::string passing_of(const clang::RecordDecl& record);

}  // namespace abibot
