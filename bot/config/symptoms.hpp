#pragma once

#include <string>
#include <vector>

#include "abibot/report.hpp"

namespace abibot {

/// config/symptoms.yaml, whose comments say what each part means.
struct Symptoms {
  struct Message {
    std::vector<std::string> texts;
    /// Its prose still holds the `{name}`s.
    Finding finding;
  };
  struct Origin {
    std::vector<std::string> names;
    std::string note;
    /// May be empty.
    std::string fix;
  };
  struct DriverRelease {
    std::string cuda;
    std::vector<std::string> functions;
  };

  std::vector<Message> messages;
  std::vector<std::string> load_words;
  std::vector<Origin> symbols;
  std::vector<Origin> libraries;
  std::vector<DriverRelease> driver_releases;
};

const Symptoms& symptoms();

}  // namespace abibot
