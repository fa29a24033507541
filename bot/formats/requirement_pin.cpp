#include "bot/formats/requirement_pin.hpp"

#include <algorithm>
#include <utility>

#include "analyzers/base/text/text.hpp"
#include "bot/sources/url.hpp"
#include "bot/version/requirement.hpp"

namespace abibot {
namespace {

/// Whether the text is a URL or path, and not a name that may have a URL after it.
bool is_bare_address(std::string_view text) {
  const auto head = trim(text.substr(0, text.find_first_of("@;[=<>")));
  const bool archive = head.ends_with(".whl") || head.ends_with(".tar.gz") || head.ends_with(".zip");
  return archive || head.starts_with('.') || head.find_first_of("/\\:") != std::string_view::npos;
}

/// The distribution that a wheel's file name or an `#egg=` names; empty if neither does.
std::string distribution_at(std::string_view address) {
  if (const auto egg = address.find("egg="); egg != std::string_view::npos && contains(address.substr(0, egg), "#")) {
    const auto name = address.substr(egg + 4);
    return normalize_name(name.substr(0, name.find_first_of("&[=")));
  }
  const auto file = base_name(address.substr(0, address.find_first_of("#?[")));
  if (!file.ends_with(".whl") || !contains(file, "-") || contains(file, "*")) return {};
  return normalize_name(file.substr(0, file.find('-')));
}

/// Moves the `@REF` of a repository's address into the pin's revision, and the pin's place to that ref.
void split_revision(Pin& pin, const PlacedText& requirement) {
  const std::string_view address = std::string_view(pin.url).substr(0, pin.url.find('#'));
  const auto path = address.find('/', address.find("://") + 3);
  const auto sign = address.find('@', path);
  if (pin.name.empty()) pin.name = normalize_name(repository_name(address.substr(0, sign)));
  if (sign == std::string_view::npos) return;
  pin.revision = address.substr(sign + 1);
  const std::size_t offset = requirement.text.find(pin.url) + sign + 1;
  pin.location = requirement.locate(offset);
  if (!requirement.unbroken(offset, pin.revision.size())) pin.location.column = 0;
}

Pin address_pin(const PlacedText& placed) {
  const std::string_view text = placed.text;
  const auto marker = text.find(is_url(trim(text)) ? "; " : ";");
  auto address = trim(text.substr(0, marker));
  std::string_view extras;
  if (const auto open = address.rfind('['); address.ends_with(']') && open != std::string_view::npos) {
    extras = address.substr(open);
    address = address.substr(0, open);
  }
  const std::string_view condition = marker == std::string_view::npos ? "" : text.substr(marker);
  const Requirement rest = parse_requirement("name" + std::string(extras) + std::string(condition));
  return {.name = distribution_at(address),
          .location = placed.locate(static_cast<std::size_t>(address.data() - text.data())),
          .url = std::string(address),
          .extras = rest.extras,
          .marker = rest.marker};
}

Pin named_pin(const PlacedText& requirement) {
  const Requirement parsed = parse_requirement(requirement.text);
  Pin pin{.name = parsed.name,
          .text = parsed.specifier,
          .url = parsed.url,
          .extras = parsed.extras,
          .marker = parsed.marker};
  place_pin(pin, requirement, parsed.offset);
  return pin;
}

}  // namespace

std::string repository_name(std::string_view address) {
  while (address.ends_with('/')) address.remove_suffix(1);
  if (address.ends_with(".git")) address.remove_suffix(4);
  return std::string(address.substr(address.find_last_of("/:") + 1));
}

bool is_repository_address(std::string_view url) {
  return url.starts_with("git+") || url.starts_with("git://") || url.starts_with("hg+") || url.starts_with("svn+");
}

PlacedText as_editable(const PlacedText& value) {
  if (is_bare_address(value.text) || contains(value.text, "@")) return value;
  PlacedText path = computed_at("./", value.locate(0));
  path.append(value);
  return path;
}

void place_pin(Pin& pin, const PlacedText& written, std::size_t offset) {
  if (pin.kind == PinKind::wheel && !written.unbroken(offset, pin.text.size()) && pin.text.starts_with("==") &&
      pin.text.find_first_of("=,* ", 2) == std::string::npos) {
    pin.text.erase(0, 2);
    offset += 2;
  }
  pin.location = written.locate(offset);
  if (written.unbroken(offset, pin.text.size())) return;
  // The line that an author would look for is that of the version, not that of its operator.
  pin.location = written.locate(offset + std::min(pin.text.find_first_not_of("<>=!~ "), pin.text.size()));
  pin.location.column = 0;
}

std::optional<Pin> requirement_pin(const PlacedText& requirement) {
  if (is_unresolved(requirement.text)) return std::nullopt;
  Pin pin = is_bare_address(requirement.text) ? address_pin(requirement) : named_pin(requirement);
  if (is_repository_address(pin.url)) {
    split_revision(pin, requirement);
  } else if (pin.url.starts_with("file:")) {
    pin.path = std::exchange(pin.url, {}).substr(std::string_view("file:").size());
    if (pin.path.starts_with("//")) pin.path.erase(0, 2);
  } else if (!is_url(pin.url)) {
    pin.path = std::exchange(pin.url, {});
  }
  return pin;
}

std::string refused_name(std::string_view requirement) {
  const auto text = trim(requirement);
  const auto name = text.substr(0, text.find_first_of(" \t=<>!~[;@("));
  return name.empty() ? shorten(text, 80) : normalize_name(shorten(name, 80));
}

std::string both_markers(const std::string& a, const std::string& b) {
  return a.empty() || b.empty() ? a + b : "(" + a + ") and (" + b + ")";
}

}  // namespace abibot
