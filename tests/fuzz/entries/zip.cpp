#include <algorithm>

#include "analyzers/archive/wheel_task.hpp"

namespace abibot {

void zip_fuzz(std::string_view input) {
  const RangeReader data = [input](ByteRange range) -> Reader {
    return [rest = input.substr(std::min<std::size_t>(range.offset, input.size()), range.length)](
               std::span<char> into) mutable {
      const auto size = rest.copy(into.data(), into.size());
      rest.remove_prefix(size);
      return size;
    };
  };
  answer_wheel_request({WheelRequest::Work::files, input.size(), read_zip_directory(data, input.size())}, data);
  answer_wheel_request({WheelRequest::Work::directory, input.size()}, data);
}

}  // namespace abibot
