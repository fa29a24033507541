#pragma once

#include <string>
#include <vector>

#include "abibot/report.hpp"
#include "bot/config/config.hpp"

namespace abibot {

/// What `/abibot waive` or `/abibot unwaive` asks for.
struct WaiverChange {
  Waiver waiver;
  bool taken_back = false;
};

/// Throws a usage Error past kWaiverLimit, and if there is no such waiver to take back.
std::vector<Waiver> changed_waivers(std::vector<Waiver> waivers, const WaiverChange& change);

/// Throws a usage Error, which names the likely ids, unless a finding or an unchecked item has this one.
void require_known_id(const Report& report, const std::string& id);

}  // namespace abibot
