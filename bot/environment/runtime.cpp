#include "bot/environment/runtime.hpp"

#include <cstdint>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "analyzers/base/text/text.hpp"
#include "bot/sources/oci/image_name.hpp"

namespace abibot {
namespace {

/// `ubuntu:24.04` and `docker.io/library/ubuntu:24.04` are one image.
bool same_image(const std::string& a, const std::string& b) {
  try {
    return a == b || parse_image_name(a) == parse_image_name(b);
  } catch (const Error&) {
    return false;
  }
}

void take_statement(Runtime& runtime, const Config& config) {
  for (const auto& [reference, ships] : config.images) {
    if (!same_image(reference, runtime.reference)) continue;
    std::vector<std::string> items;
    for (const auto& [name, version] : ships) {
      runtime.versions[normalize_name(name)] = version;
      items.push_back(code(name + " " + version));
    }
    runtime.state = Runtime::State::stated;
    runtime.evidence =
        fmt::format("The configuration says that {} ships {}; this is stated, not read ({}).", code(runtime.reference),
                    items.empty() ? "no native wheel" : prose_list(items), runtime.gap->reason);
  }
}

std::string download_size(std::uint64_t bytes) {
  const double megabytes = static_cast<double>(bytes) / 1e6;
  return megabytes < 1000 ? fmt::format("{:.1f} MB", megabytes) : fmt::format("{:.1f} GB", megabytes / 1000);
}

}  // namespace

std::string cuda_of(const Target& target, const Runtime& runtime) {
  return target.cuda.empty() && runtime.image ? runtime.image->cuda : target.cuda;
}

std::string cuda_major_of(const Target& target, const Runtime& runtime) {
  const std::string cuda = cuda_of(target, runtime);
  return cuda.substr(0, cuda.find('.'));
}

std::string base_reference(const Target& target) {
  const auto& image = target.image ? target.image : target.recipe.unknown_base;
  return image ? image_reference(*image) : "";
}

Runtime read_runtime(const ImageSource& images, const Target& target, Layers layers) {
  if (!target.image && !target.recipe.unknown_base) return {};
  Runtime runtime{Runtime::State::unread, base_reference(target)};
  runtime.layers = layers;
  const auto give_up = [&](const Error& error) {
    const Pin& pin = target.image ? *target.image : *target.recipe.unknown_base;
    runtime.gap = unchecked_by(error, {Subject::Kind::image, pin.name}, runtime.reference);
  };
  try {
    if (!target.image) throw Error("which image this is, is only known during the build", Error::Kind::opaque);
    const bool waits = layers == Layers::download || images.sources().settings.offline;
    if (const auto bytes = waits ? 0 : images.bytes_to_read(runtime.reference, target.platform); bytes > 0) {
      runtime.state = Runtime::State::pending;
      give_up(
          Error(fmt::format("it is still being read ({} of layers)", download_size(bytes)), Error::Kind::unavailable));
      return runtime;
    }
    runtime.image = images.read(runtime.reference, target.platform);
  } catch (const Error& error) {
    give_up(error);
    if (error.kind() == Error::Kind::absent) runtime.state = Runtime::State::missing;
    // A registry that has no such tag, or a broken image, refutes a statement.
    if (error.out_of_reach()) take_statement(runtime, images.sources().config);
    return runtime;
  }
  runtime.state = Runtime::State::read;
  runtime.evidence = describe_image(runtime.reference, *runtime.image);
  for (const auto& package : runtime.image->packages) runtime.versions[package.name] = package.version;
  return runtime;
}

BaseImage base_image_of(const Image& image) {
  return {image.env, image.python, image.prefix, image.settings};
}

}  // namespace abibot
