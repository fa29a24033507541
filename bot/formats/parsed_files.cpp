#include "bot/formats/parsed_files.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "bot/formats/requirement_pin.hpp"

namespace abibot {
namespace {

/// Takes places in a text that was put together back to the files that its pieces come from.
class Relocation {
 public:
  explicit Relocation(const PlacedText& text) : text_(text) {
    for (auto at = text.text.find('\n'); at != std::string::npos; at = text.text.find('\n', at + 1)) {
      line_starts_.push_back(at + 1);
    }
  }

  void apply(FilePins& file) const {
    for_each_pin(file, [&](Pin& pin) { place_pin(pin, text_, offset_of(pin.location)); });
    for (Problem& problem : file.problems) {
      move(problem.location);
      problem.location.column = 0;
      // What the build really writes may differ from what was worked out.
      problem.refused.clear();
    }
    for (PlacedText& requirement : file.unresolved) move(requirement);
    move(file.options);
    for (Section& section : file.sections) move(section.options);
    if (!file.uv) return;
    move(file.uv->options);
    move(file.uv->pip_options);
    for (UvSource& source : file.uv->sources) move(source.location);
  }

 private:
  std::size_t offset_of(const Location& place) const {
    const auto line = std::min<std::size_t>(std::max(place.line, 1), line_starts_.size());
    return line_starts_[line - 1] + std::max(place.column, 1) - 1;
  }
  void move(Location& place) const { place = text_.locate(offset_of(place)); }
  void move(PlacedText& part) const {
    for (auto& piece : part.pieces) move(piece.second);
  }
  void move(std::vector<InstallerOption>& options) const {
    for (InstallerOption& option : options) move(option.value);
  }

  const PlacedText& text_;
  std::vector<std::size_t> line_starts_ = {0};
};

}  // namespace

const PinFiles& ParsedFiles::named() {
  if (std::exchange(has_all_named_, true)) return named_;
  for (const std::string& path : files_.paths()) {
    if (const FileFormat* format = format_of(path, config_)) read(path, *format);
  }
  return named_;
}

const FilePins& ParsedFiles::read(const std::string& path, const FileFormat& format) {
  const bool own_name = format_of(path, config_) == &format;
  if (own_name ? named_.contains(path) : renamed_.contains({path, &format})) {
    return own_name ? named_.at(path) : renamed_.at({path, &format});
  }
  if (own_name) named_[path].role = format.role;
  FilePins& result = own_name ? named_[path] : renamed_[{path, &format}];
  attempt(result, {path}, [&] {
    if (named_.size() + renamed_.size() > kPinFileCountLimit) {
      throw Error(fmt::format("the repository has more than {} files with pins", kPinFileCountLimit),
                  Error::Kind::limit);
    }
    if (format.read == nullptr) return;
    const std::string& text = files_.text(path);
    result = read_pin_file(format, {files_.resolve(path).value_or(path), text}, config_);
  });
  return result;
}

FilePins ParsedFiles::read(const PlacedText& text, const FileFormat& format) const {
  FilePins result = read_pin_file(format, {"", text.text}, config_);
  Relocation(text).apply(result);
  return result;
}

const DockerSyntax& ParsedFiles::dockerfile(const std::string& path) {
  if (const auto known = dockerfiles_.find(path); known != dockerfiles_.end()) return known->second;
  const std::string& text = files_.text(path);
  return dockerfiles_[path] = parse_dockerfile({files_.resolve(path).value_or(path), text});
}

std::vector<const FilePins*> ParsedFiles::all() const {
  std::vector<const FilePins*> found;
  found.reserve(named_.size() + renamed_.size());
  for (const auto& [path, file] : named_) found.push_back(&file);
  for (const auto& [key, file] : renamed_) found.push_back(&file);
  return found;
}

}  // namespace abibot
