#include "bot/builds/stated/stated.hpp"

#include <algorithm>
#include <array>

#include "bot/builds/stated/readers.hpp"

namespace abibot {
namespace {

struct BuildReader {
  bool (*accepts)(std::string_view path);
  void (*read)(stated::Reading& reading, const std::string& path);
};

/// Callers come before what they may call.
constexpr std::array kBuildReaders = {
    BuildReader{stated::is_workflow, stated::read_workflow},
    BuildReader{stated::is_workflow, stated::read_uncalled_workflow},
    BuildReader{stated::is_pipeline, stated::read_pipeline},
    BuildReader{stated::is_script, stated::read_calling_script},
    BuildReader{stated::is_makefile, stated::read_makefile},
    BuildReader{stated::is_script, stated::read_building_script},
    BuildReader{stated::is_bake_file, stated::read_bake_file},
    BuildReader{stated::is_compose_file, stated::read_compose_file},
};

}  // namespace

StatedBuilds stated_builds(const Files& files) {
  std::vector<std::string> paths;
  std::ranges::copy_if(files.paths(), std::back_inserter(paths), may_state_builds);
  stated::Reading reading(files, paths);
  // A Makefile that calls another decides that one's arguments, so it is read first.
  std::ranges::stable_partition(paths, [&](const std::string& path) { return reading.only_delegates(path); });
  for (const BuildReader& reader : kBuildReaders) {
    for (const std::string& path : paths) {
      if (reader.accepts(path) && !reading.was_used(path)) reading.attempt({path}, [&] { reader.read(reading, path); });
    }
  }
  return reading.take();
}

bool may_state_builds(std::string_view path) {
  return std::ranges::any_of(kBuildReaders, [&](const BuildReader& reader) { return reader.accepts(path); });
}

}  // namespace abibot
