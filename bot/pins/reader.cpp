#include "bot/pins/reader.hpp"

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
  return value.find_first_of("$`") != std::string_view::npos || contains(value, "{{") || contains(value, "{%");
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
    file.problems.push_back({{location.file, error.line()}, error.what()});
  } catch (const Error& error) {
    file.problems.push_back({location, error.what()});
  }
}

}  // namespace abibot
