#include "bot/environment/local/arguments.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include <fmt/format.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/environment/local/folder.hpp"
#include "bot/environment/local/prefix.hpp"
#include "bot/environment/system.hpp"
#include "bot/sources/url.hpp"

namespace abibot {
namespace {

constexpr std::string_view kImagePrefix = "docker://";

enum class ArgumentKind { image, wheel, local, requirement };

ArgumentKind kind_of_argument(const std::string& argument) {
  namespace fs = std::filesystem;
  if (argument.starts_with(kImagePrefix)) return ArgumentKind::image;
  if (contains(argument, "://")) return ArgumentKind::requirement;
  std::error_code failure;
  const auto status = fs::status(argument, failure);
  const auto name = lower(argument);
  if (fs::is_directory(status)) return ArgumentKind::local;
  if (fs::is_regular_file(status))
    return name.ends_with(".whl") || name.ends_with(".zip") ? ArgumentKind::wheel : ArgumentKind::local;
  if (fs::exists(status)) throw Error(code(argument) + " is neither a regular file nor a folder", Error::Kind::usage);
  if (argument.empty() || contains(argument, "/") || name.ends_with(".whl") || may_be_elf(argument)) {
    throw Error(fmt::format("cannot open {}: {}", code(argument), failure.message()), Error::Kind::usage);
  }
  return ArgumentKind::requirement;
}

/// `3.10` for `cp310` and `cpython-310`, given what follows the prefix.
std::string python_version_at(std::string_view digits) {
  digits = digits.substr(0, digits.find_first_not_of("0123456789"));
  return digits.size() < 2 ? "" : fmt::format("{}.{}", digits[0], digits.substr(1));
}

/// A consumer and its providers, opened.
struct Inspection {
  std::vector<Package> consumers;
  std::vector<Package> providers;
  System system;
  Interpreter interpreter;
  Report report;
};

class Opener {
 public:
  Opener(const PythonSource& python, const ImageSource& images, Interpreter interpreter)
      : python_(python), images_(images) {
    result_.interpreter = std::move(interpreter);
  }

  /// An image comes before requirements, and a consumer before providers: each decides what the later ones mean.
  Inspection open(const std::string& consumer, const std::vector<std::string>& providers) && {
    std::vector<std::string> arguments = providers;
    if (!consumer.empty()) arguments.insert(arguments.begin(), consumer);
    std::vector<std::pair<int, std::size_t>> order;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const auto kind = kind_of_argument(arguments[i]);
      const bool first = i == 0 && !consumer.empty() && kind != ArgumentKind::requirement;
      order.emplace_back(first ? 0 : kind == ArgumentKind::image ? 1 : 2, i);
      platform_matters_ = platform_matters_ || kind == ArgumentKind::image || kind == ArgumentKind::requirement;
    }
    std::ranges::sort(order);
    for (const auto& [rank, i] : order) {
      try {
        open_one(arguments[i], i == 0 && !consumer.empty());
      } catch (const Error& error) {
        if (error.kind() == Error::Kind::usage) throw;
        const auto shown = is_url(arguments[i]) ? display_url(arguments[i]) : arguments[i];
        result_.report.unchecked.push_back(unchecked_by(error, {Subject::Kind::file, shown}, shown));
      }
    }
    finish();
    return std::move(result_);
  }

 private:
  void open_one(const std::string& argument, bool consumer) {
    auto& packages = consumer ? result_.consumers : result_.providers;
    const auto kind = kind_of_argument(argument);
    if (kind == ArgumentKind::image) {
      open_image(argument.substr(kImagePrefix.size()));
      if (consumer) packages = image_->packages;
      return;
    }
    if (kind == ArgumentKind::local) {
      auto local = consumer ? local_consumer(argument) : local_provider(argument);
      extend(packages, local.packages);
      if (!consumer) extend(library_path_, local.library_path);
      if (interpreter_.empty()) interpreter_ = local.interpreter;
    } else {
      const auto file =
          kind == ArgumentKind::wheel ? local_wheel(argument) : find_wheel(python_, argument, result_.interpreter);
      packages.push_back(*python_.open(file));
      if (kind == ArgumentKind::requirement && !is_url(argument)) {
        result_.report.checked.push_back(
            fmt::format("{} is {}.", code(argument.substr(0, argument.find('@'))), code(file.filename)));
      }
    }
    if (consumer && !image_) follow_consumer(packages.front());
  }

  void open_image(const std::string& reference) {
    if (image_) throw Error("only one image can be given, since each brings a loader of its own", Error::Kind::usage);
    image_ = images_.read(reference, result_.interpreter.platform);
    result_.system = image_->system;
    result_.report.checked.push_back(describe_image(reference, *image_));
    if (!image_->python.empty()) result_.interpreter.python = image_->python;
    result_.interpreter.glibc = image_->glibc;
  }

  /// Takes the Python version and the machine from the consumer's tags, or else from its binaries.
  void follow_consumer(const Package& consumer) {
    Interpreter& interpreter = result_.interpreter;
    std::string python;
    for (const auto& tag : consumer.tags) {
      if (const auto at = tag.find("-cp"); at != std::string::npos) python = python_version_at(tag.substr(at + 3));
      if (tag.ends_with("aarch64")) interpreter.platform = "aarch64";
    }
    auto binaries = consumer.binaries();
    for (const auto& path : binaries) {
      const auto at = path.find(".cpython-");
      if (python.empty() && at != std::string::npos) python = python_version_at(path.substr(at + 9));
    }
    if (!python.empty()) interpreter.python = python;
    if (!consumer.tags.empty() || binaries.empty() || !platform_matters_) return;
    const auto facts = consumer.read_elf({binaries.front()}).front().facts;
    if (facts && facts->machine == "aarch64") interpreter.platform = facts->machine;
  }

  /// Installs the wheels over the image, in place of its distributions of the same names.
  void lay_over_image() {
    const std::string site = image_->site_folder(result_.interpreter.python);
    std::vector<std::string> names;
    for (auto* packages : {&result_.consumers, &result_.providers}) {
      for (auto& package : *packages) {
        names.push_back(package.name);
        if (package.root == Package().root) package.root = site;
      }
    }
    for (const auto& package : image_->packages) {
      if (!has(names, package.name)) result_.providers.push_back(package);
    }
  }

  /// Whether a wheel asks for NVIDIA's wheels, of which none is given. An installer would bring them along.
  bool cuda_comes_along() const {
    bool required = false;
    for (const auto* packages : {&result_.consumers, &result_.providers}) {
      for (const auto& package : *packages) {
        if (package.name.starts_with("nvidia-cu")) return false;
        required =
            required || std::ranges::any_of(package.requires_dist, [](const std::string& line) {
              const auto name = replace_all(lower(line), "_", "-");
              return (name.starts_with("nvidia-cu") || name.starts_with("cuda-toolkit")) && !contains(name, "extra ==");
            });
      }
    }
    return required;
  }

  void finish() {
    System& system = result_.system;
    const Config& config = python_.sources().config;
    if (image_) lay_over_image();
    system.library_path.insert(system.library_path.begin(), library_path_.begin(), library_path_.end());
    if (!interpreter_.empty()) system.interpreter = interpreter_;
    system.cuda_assumed = !image_ && cuda_comes_along();
    system.gpus = config.gpus;
    system.catalogue = known_libraries(config);
  }

  const PythonSource& python_;
  const ImageSource& images_;
  Inspection result_;
  std::shared_ptr<const Image> image_;
  std::vector<std::string> library_path_;
  std::string interpreter_;
  /// Finding the machine of a file costs a child process, and is needed only to choose among builds.
  bool platform_matters_ = false;
};

GivenEnvironment environment_of(const Inspection& opened) {
  GivenEnvironment given{{.system = std::make_shared<System>(opened.system), .interpreter = opened.interpreter},
                         {},
                         opened.report,
                         opened.report.unchecked.empty()};
  auto& distributions = given.environment.distributions;
  // What is named first is found first.
  std::size_t step = opened.consumers.size() + opened.providers.size();
  for (const auto* packages : {&opened.consumers, &opened.providers}) {
    for (const Package& package : *packages) {
      const auto key = distributions.contains(package.name) ? fmt::format("{}#{}", package.name, step) : package.name;
      distributions[key] =
          installed_package(std::make_shared<Package>(package), Installed::Origin::given, opened.interpreter);
      distributions[key].step = step--;
      if (packages == &opened.consumers) given.consumers.insert(key);
    }
  }
  return given;
}

}  // namespace

GivenEnvironment open_arguments(const Readers& readers, const std::string& consumer,
                                const std::vector<std::string>& providers, const std::vector<std::string>& built_with) {
  GivenEnvironment given;
  const std::string only = providers.empty()                           ? consumer
                           : consumer.empty() && providers.size() == 1 ? providers.front()
                                                                       : "";
  if (!only.empty() && is_prefix(only)) {
    given.environment = environment_of_prefix(readers.config, only);
    for (const auto& [name, distribution] : given.environment.distributions) {
      if (!consumer.empty() && !distribution.inherited) given.consumers.insert(name);
    }
  } else {
    given = environment_of(Opener(readers.python, readers.images, {}).open(consumer, providers));
  }
  const Inspection built = Opener(readers.python, readers.images, given.environment.interpreter).open({}, built_with);
  given.environment.built_with = built.providers;
  given.report.append(built.report);
  return given;
}

}  // namespace abibot
