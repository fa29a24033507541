#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "abibot/elf.hpp"

// A C API that is no set of symbols: an extension imports a Python module and takes a table of functions from it.

namespace abibot {

/// Of a catalogue entry's `api_modules`, the one through which that release serves its tables; empty if there is none.
std::string api_module_of(const std::map<int, std::string>& modules, std::string_view version);

/// The first of the tables that the binary asks for; empty if there is none.
std::string api_table_used(const ElfFacts& facts, const std::vector<std::string>& tables);

}  // namespace abibot
