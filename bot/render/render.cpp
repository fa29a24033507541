#include "bot/render/render.hpp"

#include "bot/render/formats.hpp"

namespace abibot {

std::string render(const Report& report, Format format, const RenderOptions& options) {
  switch (format) {
    case Format::markdown:
      return report_markdown(report, options);
    case Format::json:
      return report_json(report);
    case Format::sarif:
      return report_sarif(report);
    case Format::text:
      break;
  }
  return report_text(report, options);
}

}  // namespace abibot
