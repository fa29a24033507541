#include "bot/formats/reader.hpp"

#include <algorithm>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/config/data_node.hpp"
#include "bot/version/specifier.hpp"

namespace abibot {
namespace {

/// The distribution whose version a variable holds; empty if there is none.
std::string wheel_of_variable(const std::string& name, const Library& library) {
  if (has(library.wheel_refs, name) && !library.wheels.empty()) return library.wheels.front();
  for (const auto& companion : library.companions) {
    if (normalize_name(name) == companion + "-version") return companion;
  }
  return {};
}

bool is_specifier(std::string_view text) {
  try {
    return !parse_specifier(text).clauses.empty();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

bool is_unresolved(std::string_view value) {
  return value.find_first_of("$`") != std::string_view::npos || contains(value, "{{") || contains(value, "{%") ||
         is_unknown(value);
}

std::optional<Pin> variable_pin(std::string_view name, std::string_view value, const Location& location,
                                const Config& config) {
  const auto text = trim(value);
  if (text.empty() || is_unresolved(text)) return std::nullopt;
  Pin pin{.text = std::string(text), .location = location};
  if (location.column > 0) pin.location.column += static_cast<int>(text.data() - value.data());
  const std::string key = lower(name);
  for (const auto& [library_name, library] : config.libraries) {
    pin.kind = has(library.refs, key) ? PinKind::sdk : PinKind::wheel;
    pin.name = pin.kind == PinKind::sdk ? library_name : wheel_of_variable(key, library);
    // A word such as `nightly` or `auto` tells a script what to do, and is no version.
    if (pin.kind == PinKind::sdk || (!pin.name.empty() && is_specifier(text))) return pin;
  }
  return std::nullopt;
}

std::optional<Pin> variable_pin(std::string_view name, const PlacedText& value, const Config& config) {
  auto pin = variable_pin(name, value.text, value.locate(0), config);
  if (pin && !value.unbroken(0, value.text.size())) pin->location.column = 0;
  if (pin) name_library(*pin, config);
  return pin;
}

void name_library(Pin& pin, const Config& config) {
  if (pin.kind == PinKind::sdk && config.libraries.contains(pin.name)) pin.library = pin.name;
  const Library* library = pin.kind == PinKind::crate   ? config.library_of_crate(pin.name)
                           : pin.kind == PinKind::wheel ? config.library_of_wheel(pin.name)
                                                        : nullptr;
  if (library != nullptr && !library->common) pin.library = library->name;
}

void for_each_pin(FilePins& file, const std::function<void(Pin&)>& visit) {
  std::ranges::for_each(file.pins, visit);
  std::ranges::for_each(file.listed, visit);
  for (auto* sections : {&file.sections, &file.groups}) {
    for (Section& section : *sections) {
      std::ranges::for_each(section.pins, visit);
      if (section.image) visit(*section.image);
    }
  }
  if (file.uv) std::ranges::for_each(file.uv->pins, visit);
  if (file.lock) {
    for (LockedPackage& package : file.lock->packages) visit(package.pin);
  }
}

std::optional<Pin> image_pin(std::string_view reference, const Location& location) {
  if (reference.empty() || is_unresolved(reference)) return std::nullopt;
  const auto digest = reference.find('@');
  const auto named = reference.substr(0, digest);
  const auto slash = named.rfind('/');
  const auto tag = named.find(':', slash == std::string_view::npos ? 0 : slash);
  const auto sign = digest != std::string_view::npos ? digest : tag;
  const std::size_t start = sign == std::string_view::npos ? reference.size() : sign + 1;
  Pin pin{PinKind::image, std::string(named.substr(0, tag)), std::string(reference.substr(start)), location};
  if (location.column > 0) pin.location.column += static_cast<int>(start);
  return pin;
}

void attempt(FilePins& file, const Location& location, const std::function<void()>& step) {
  try {
    step();
  } catch (const LineError& error) {
    file.problems.push_back({{location.file, error.line()}, error.what(), unchecked_kind(error.kind())});
  } catch (const Error& error) {
    file.problems.push_back({location, error.what(), unchecked_kind(error.kind())});
  }
}

}  // namespace abibot
