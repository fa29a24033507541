#include "abibot/unchecked.hpp"

#include <array>

#include <fmt/format.h>

#include "analyzers/base/digest/digest.hpp"

namespace abibot {

Unchecked::Kind unchecked_kind(Error::Kind cause) {
  switch (cause) {
    case Error::Kind::input:
    case Error::Kind::usage:
      return Unchecked::Kind::malformed;
    case Error::Kind::unavailable:
      return Unchecked::Kind::unavailable;
    case Error::Kind::refused:
      return Unchecked::Kind::refused;
    case Error::Kind::offline:
      return Unchecked::Kind::offline;
    case Error::Kind::limit:
      return Unchecked::Kind::limit;
    default:
      return Unchecked::Kind::opaque;
  }
}

Unchecked unchecked_by(const Error& error, Subject subject, std::string what) {
  return {std::move(what), error.what(), {}, unchecked_kind(error.kind()), std::move(subject)};
}

std::string unchecked_id(const Unchecked& item) {
  constexpr std::array kSubjects = {"other",   "file",   "step", "image", "distribution",
                                    "library", "layout", "sdk",  "crate", "header"};
  const auto& [subject, name] = item.subject;
  return sha256_hex(fmt::format("unchecked\n{}\n{}\n{}", to_string(item.kind),
                                kSubjects.at(static_cast<std::size_t>(subject)), name.empty() ? item.what : name))
      .substr(0, 8);
}

std::string_view to_string(Unchecked::Kind kind) {
  constexpr std::array kNames = {"opaque", "malformed", "limit", "offline", "refused", "unavailable"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace abibot
