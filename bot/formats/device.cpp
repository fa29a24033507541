#include "bot/formats/device.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

constexpr std::array<std::string_view, 10> kDeviceKinds = {"cuda", "cu",  "rocm", "cpu",   "xpu",
                                                           "hpu",  "npu", "tpu",  "gaudi", "neuron"};

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

/// Takes `12.9`, `12-9` or `12` off the front, and gives it with a dot.
std::string take_device_version(std::string_view& text) {
  const auto digits = [&](std::size_t start) {
    return start < text.size() ? text.substr(start, text.find_first_not_of("0123456789", start) - start) : "";
  };
  std::string version(digits(0));
  std::size_t end = version.size();
  if (const auto minor = digits(end + 1);
      end > 0 && end < 3 && minor.size() == 1 && contains(".-_", text.substr(end, 1))) {
    version += "." + std::string(minor);
    end += 2;
  }
  text.remove_prefix(end);
  return version;
}

std::string cuda_named_in(std::string_view text) {
  const auto device = find_device(text, "cuda");
  return device ? device->version : "";
}

}  // namespace

std::optional<Device> parse_device(std::string_view name) {
  const std::string lowered = lower(name.substr(0, 32));
  std::string_view rest = lowered;
  const auto kind = rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
  if (!has(kDeviceKinds, kind)) return std::nullopt;
  rest.remove_prefix(kind.size());
  if (rest.size() > 1 && contains("-_:", rest.substr(0, 1)) && contains("0123456789", rest.substr(1, 1))) {
    rest.remove_prefix(1);
  }
  Device device{kind == "cu" ? "cuda" : std::string(kind), take_device_version(rest)};
  if ((!rest.empty() && is_word_letter(rest[0])) || (kind == "cu" && device.version.size() < 2)) return std::nullopt;
  if (device.kind == "cuda" && device.version.size() == 3 && !contains(device.version, ".")) {
    device.version.insert(2, ".");
  }
  return device;
}

bool describes(const Device& general, const Device& particular) {
  return general.kind == particular.kind &&
         (general.version.empty() || (particular.version + ".").starts_with(general.version + "."));
}

std::optional<Device> find_device(std::string_view text, std::string_view kind) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at > 0 && is_word_letter(text[at - 1])) continue;
    auto device = parse_device(text.substr(at));
    if (device && (kind.empty() || (device->kind == kind && !device->version.empty()))) return device;
  }
  return std::nullopt;
}

std::string guess_cuda(const Target& target) {
  std::vector<std::string> clues;
  if (target.image) clues.push_back(image_reference(*target.image));
  if (!target.built_on.empty()) clues.push_back(target.built_on);
  for (const Pin& pin : target.pins) {
    if (!pin.index.torch_backend.empty()) clues.push_back(pin.index.torch_backend);
    if (!pin.index.index_url.empty()) clues.push_back(pin.index.index_url);
    extend(clues, pin.index.extra_index_urls);
    extend(clues, pin.index.find_links);
  }
  // Where labels disagree, the library that the others are built on decides.
  for (const bool catalogued : {true, false}) {
    for (const Pin& pin : target.pins) {
      const std::string written = replace_all(lower(pin.text + pin.url), "%2b", "+");
      const auto label = written.rfind('+');
      if (pin.library.empty() != catalogued && label != std::string::npos) clues.push_back(written.substr(label));
    }
  }
  for (const auto& clue : clues) {
    if (auto version = cuda_named_in(clue); !version.empty()) return version;
  }
  return {};
}

}  // namespace abibot
