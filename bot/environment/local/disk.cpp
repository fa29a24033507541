#include "bot/environment/local/disk.hpp"

#include <array>

#include <unistd.h>

#include "analyzers/base/sandbox/codec.hpp"
#include "analyzers/base/sandbox/sandbox.hpp"
#include "analyzers/base/system/files.hpp"
#include "analyzers/wheel/check.hpp"

namespace abibot {
namespace {

/// The most bytes of a header or Python file that is read.
constexpr std::uint64_t kSmallFileLimit = 4 << 20;

struct SentReading {
  std::optional<ElfFacts> facts;
  std::string problem;
  Error::Kind problem_kind = Error::Kind::input;

  void serialize(auto& archive) { archive(facts, problem, problem_kind); }
};

struct SentPackage {
  Package package;
  std::string include;

  void serialize(auto& archive) {
    archive(package.name, package.version, package.tags, package.requires_dist, package.key, package.root,
            package.files, include);
  }
};

struct DiskCheck {
  std::vector<SentPackage> consumers;
  std::vector<SentPackage> providers;
  System system;
  bool all_rules = true;

  void serialize(auto& archive) {
    archive(system.inherited_folders, system.glibc, system.tunables);
    archive(consumers, providers, all_rules, system.machine, system.complete, system.cache, system.default_folders,
            system.library_path, system.interpreter, system.catalogue, system.cuda, system.cuda_assumed, system.gpus);
  }
};

std::vector<SentReading> read_elf_files(const std::vector<std::string>& paths) {
  std::vector<SentReading> readings(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    try {
      const Descriptor file = open_for_reading(paths[i]);
      std::array<char, 4> start{};
      if (pread(file.get(), start.data(), start.size(), 0) < 0) throw system_error("cannot read it");
      if (is_elf({start.data(), start.size()})) readings[i].facts = read_elf(file.get(), OpenedNames::skip);
    } catch (const Error& error) {
      readings[i] = {.problem = error.what(),
                     .problem_kind = error.kind() == Error::Kind::limit ? error.kind() : Error::Kind::input};
    }
  }
  return readings;
}

std::vector<SentPackage> to_send(const std::vector<Package>& packages) {
  std::vector<SentPackage> sent;
  sent.reserve(packages.size());
  for (const auto& package : packages)
    sent.push_back({package, package.include_folder ? package.include_folder().string() : ""});
  return sent;
}

std::vector<Package> received(std::vector<SentPackage> sent) {
  std::vector<Package> packages;
  packages.reserve(sent.size());
  for (auto& one : sent) packages.push_back(connect_to_disk(std::move(one.package), one.include, true));
  return packages;
}

}  // namespace

Package connect_to_disk(Package package, const std::string& include, bool sandboxed) {
  const std::filesystem::path root = package.root;
  package.on_disk = true;
  package.read_elf = remembering([root, sandboxed](std::vector<std::string> paths) {
    for (auto& path : paths) path = root / path;
    auto sent = sandboxed ? read_elf_files(paths)
                          : decode<std::vector<SentReading>>(run_task(
                                {.name = "elf_files", .request = encode(paths), .access = {.binaries = true}}));
    std::vector<ElfReading> readings;
    readings.reserve(sent.size());
    for (auto& [facts, problem, kind] : sent)
      readings.push_back({facts ? std::make_shared<ElfFacts>(std::move(*facts)) : nullptr, problem, kind});
    return readings;
  });
  package.read_files = [root](const std::vector<std::string>& paths) {
    FileTree files;
    for (const auto& path : paths) {
      try {
        std::error_code absent;
        if (std::filesystem::is_regular_file(root / path, absent))
          files.emplace(path, read_file(root / path, kSmallFileLimit));
      } catch (const Error&) {
        continue;
      }
    }
    return files;
  };
  if (!include.empty()) package.include_folder = [include] { return std::filesystem::path(include); };
  return package;
}

Report check_on_disk(const std::vector<Package>& consumers, const std::vector<Package>& providers, const System& system,
                     bool all_rules) {
  const DiskCheck check{to_send(consumers), to_send(providers), system, all_rules};
  FileAccess access{.binaries = true};
  for (const auto* packages : {&check.consumers, &check.providers}) {
    for (const auto& [package, include] : *packages)
      access.readable.insert(access.readable.end(), {package.root, include});
  }
  return decode<Report>(run_task({.name = "disk_check", .request = encode(check), .access = access}));
}

std::string serve_elf_files(std::string_view request) {
  return encode(read_elf_files(decode<std::vector<std::string>>(request)));
}

std::string serve_disk_check(std::string_view request) {
  auto check = decode<DiskCheck>(request);
  return encode(check_packages(received(std::move(check.consumers)), received(std::move(check.providers)), check.system,
                               {.all_rules = check.all_rules, .sandboxed = true}));
}

}  // namespace abibot
