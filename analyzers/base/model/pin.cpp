#include "abibot/pin.hpp"

#include <array>

namespace abibot {

std::string_view to_string(PinKind kind) {
  return std::array{"sdk", "crate", "wheel", "image"}.at(static_cast<std::size_t>(kind));
}

std::string_view to_string(PinRole role) {
  return std::array{"requirement", "constraint", "lock", "patch"}.at(static_cast<std::size_t>(role));
}

bool same_request(const Pin& a, const Pin& b) {
  Pin moved = a;
  moved.location = b.location;
  moved.step = b.step;
  return moved == b;
}

std::string image_reference(const Pin& image) {
  if (image.text.empty()) return image.name;
  return image.name + (image.text.starts_with("sha256:") ? "@" : ":") + image.text;
}

}  // namespace abibot
