#include "bot/pins/placed_text.hpp"

#include <algorithm>

namespace abibot {
namespace {

/// The first piece that starts after the offset.
auto piece_after(const PlacedText& placed, std::size_t offset) {
  return std::ranges::upper_bound(placed.pieces, offset, {}, [](const auto& piece) { return piece.first; });
}

}  // namespace

void PlacedText::append(std::string_view piece, const Location& location) {
  if (!pieces.empty() && (piece.empty() || locate(text.size()) == location)) {
    text += piece;
    return;
  }
  pieces.emplace_back(text.size(), location);
  text += piece;
}

void PlacedText::append(const PlacedText& other) {
  for (std::size_t i = 0; i < other.pieces.size(); ++i) {
    const auto& [start, location] = other.pieces[i];
    const std::size_t end = i + 1 < other.pieces.size() ? other.pieces[i + 1].first : other.text.size();
    append(std::string_view(other.text).substr(start, end - start), location);
  }
}

Location PlacedText::locate(std::size_t offset) const {
  const auto next = piece_after(*this, offset);
  if (next == pieces.begin()) return {};
  auto [start, location] = *std::prev(next);
  if (location.column > 0) location.column += static_cast<int>(offset - start);
  return location;
}

bool PlacedText::unbroken(std::size_t offset, std::size_t size) const {
  const auto next = piece_after(*this, offset);
  return next == pieces.end() || next->first >= offset + size;
}

PlacedText PlacedText::substr(std::size_t offset, std::size_t size) const {
  offset = std::min(offset, text.size());
  PlacedText part{text.substr(offset, size), {{0, locate(offset)}}};
  for (auto piece = piece_after(*this, offset); piece != pieces.end(); ++piece) {
    if (piece->first - offset >= part.text.size()) break;
    part.pieces.emplace_back(piece->first - offset, piece->second);
  }
  return part;
}

}  // namespace abibot
