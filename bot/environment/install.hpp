#pragma once

#include "bot/environment/environment.hpp"

namespace abibot {

/// How much is known of what an environment holds before an install.
enum class Knowledge {
  /// An unread image or an opaque step may have installed anything, so no failure is certain.
  partial,
  whole,
};

/// Does to the environment what the command does. It reads indexes and metadata, and no binary. Never throws: what a
/// source did not give is recorded without a version, and a command that cannot succeed installs what it can.
void run_install(const PythonSource& python, Environment& environment, const Install& install, const Location& location,
                 Knowledge knowledge = Knowledge::whole);

}  // namespace abibot
