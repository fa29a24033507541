#include "bot/formats/placed_text.hpp"

#include <algorithm>
#include <cctype>

#include "analyzers/base/secrets/secrets.hpp"

namespace abibot {
namespace {

/// The first piece that starts after the offset.
auto piece_after(const PlacedText& placed, std::size_t offset) {
  return std::ranges::upper_bound(placed.pieces, offset, {}, [](const auto& piece) { return piece.first; });
}

/// Whether text that is written at `location` goes on where the last piece ends.
bool continues(const PlacedText& placed, const Location& location) {
  const auto& [start, last] = placed.pieces.back();
  const int length = last.column > 0 ? static_cast<int>(placed.text.size() - start) : 0;
  return location.line == last.line && location.column == last.column + length && location.file == last.file;
}

PlacedText one_piece(std::string text, Location location) {
  PlacedText placed{std::move(text)};
  placed.pieces.emplace_back(0, std::move(location));
  return placed;
}

}  // namespace

void PlacedText::append(std::string_view piece, const Location& location) {
  if (!pieces.empty() && (piece.empty() || continues(*this, location))) {
    text += piece;
    return;
  }
  if (text.empty()) pieces.clear();
  pieces.emplace_back(text.size(), location);
  text += piece;
}

void PlacedText::append(const PlacedText& other) {
  gap = gap || other.gap;
  if (other.pieces.empty() && !other.text.empty()) append(other.text, {});
  for (std::size_t i = 0; i < other.pieces.size(); ++i) {
    const auto& [start, location] = other.pieces[i];
    const std::size_t end = i + 1 < other.pieces.size() ? other.pieces[i + 1].first : other.text.size();
    append(std::string_view(other.text).substr(start, end - start), location);
  }
}

Location PlacedText::locate(std::size_t offset) const {
  const auto next = piece_after(*this, offset);
  if (next == pieces.begin()) return {};
  Location location = std::prev(next)->second;
  if (location.column > 0) location.column += static_cast<int>(offset - std::prev(next)->first);
  return location;
}

bool PlacedText::unbroken(std::size_t offset, std::size_t size) const {
  const auto next = piece_after(*this, offset);
  return next == pieces.end() || next->first >= offset + size;
}

PlacedText PlacedText::substr(std::size_t offset, std::size_t size) const {
  offset = std::min(offset, text.size());
  PlacedText part = one_piece(text.substr(offset, size), locate(offset));
  part.gap = gap;
  for (auto piece = piece_after(*this, offset); piece != pieces.end(); ++piece) {
    if (piece->first - offset >= part.text.size()) break;
    part.pieces.emplace_back(piece->first - offset, piece->second);
  }
  return part;
}

PlacedText placed_at(std::string_view text, Location location) {
  PlacedText placed;
  do {
    const auto line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    placed.append(line, location);
    text.remove_prefix(line.size());
    ++location.line;
    location.column = std::min(location.column, 1);
  } while (!text.empty());
  return placed;
}

PlacedText computed_at(std::string_view text, Location location) {
  location.column = 0;
  return one_piece(std::string(text), std::move(location));
}

std::string unknown_value(std::string_view name) {
  constexpr std::size_t kLongestName = 200;
  std::string value(1, kUnknownMark);
  // The name must stay one word, and one part of a path, wherever the value goes. That would take from a secret
  // the shape by which it is found later.
  const std::string concealed = conceal(name.substr(0, 2 * kLongestName));
  for (const char letter : std::string_view(concealed).substr(0, kLongestName)) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      value += letter;
    } else if (value.back() != '_') {
      value += '_';
    }
  }
  return value + kMarkEnd;
}

std::string inherited_value(std::string_view name) {
  return kInheritedMark + std::string(name) + kMarkEnd;
}

bool is_unknown(std::string_view text) {
  return text.find(kUnknownMark) != std::string_view::npos || text.find(kInheritedMark) != std::string_view::npos;
}

std::string shown(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (letter != kMarkEnd) result += letter == kUnknownMark || letter == kInheritedMark ? '$' : letter;
  }
  return result;
}

std::string without_inherited(std::string_view text) {
  std::string result;
  bool inside = false;
  for (const char letter : text) {
    inside = inside || letter == kInheritedMark;
    if (!inside) result += letter;
    inside = inside && letter != kMarkEnd;
  }
  return result;
}

}  // namespace abibot
