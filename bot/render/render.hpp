#pragma once

#include <cstddef>
#include <string>

#include "abibot/report.hpp"

namespace abibot {

enum class Format { text, markdown, json, sarif };

struct RenderOptions {
  /// Colours text for a terminal.
  bool colour = false;
  /// Markdown stays within this many bytes: long lists are cut, never the verdict or the commands.
  std::size_t limit = 60000;
  /// Where the head's files are on the web, up to and including the last `/`. Locations then become links.
  std::string files_url;
  /// Ends the Markdown with a line on the slash commands.
  bool mention_commands = false;
};

std::string render(const Report& report, Format format, const RenderOptions& options = {});

/// The verdict in a sentence or two of report prose, which a maintainer can act on.
std::string verdict_line(const Report& report);

}  // namespace abibot
