#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/image/layer.hpp"

namespace abibot {

/// Takes LayerLimits and the served layer, and gives its Layer. The first file gets the bundles; the second is the
/// turn.
std::string image_layer_task(const TaskInput& input) {
  const Sink bundles = [&](std::string_view bundle) { write_all(input.files.at(0), bundle); };
  return encode(read_layer(input.data({}), bundles, decode<LayerLimits>(input.request), input.files.at(1)));
}

}  // namespace abibot
