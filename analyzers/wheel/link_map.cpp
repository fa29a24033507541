#include "analyzers/wheel/link_map.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/wheel/cuda.hpp"
#include "analyzers/wheel/platform.hpp"

namespace abibot {
namespace {

/// The most folders that are taken from one RPATH or RUNPATH.
constexpr std::size_t kSearchPathLimit = 256;

std::string with_token(std::string_view text, const std::string& token, std::string_view value) {
  if (!contains(text, token)) return std::string(text);
  return replace_all(replace_all(text, "${" + token + "}", value), "$" + token, value);
}

/// One entry of a search path. A relative one depends on the working folder, and leads nowhere here.
void add_folders(const FileSpace& space, const Loaded& object, std::string_view entry, std::vector<Folder>& folders) {
  const bool own = entry.starts_with("$ORIGIN") || entry.starts_with("${ORIGIN}");
  const auto& machine = object.facts().machine;
  auto path = with_token(with_token(entry, "ORIGIN", object.origin.path), "PLATFORM", machine);
  if (!path.starts_with('/')) return;
  // With an image, an absolute folder is the image's.
  const Package* disk = own || space.system().tree.files.empty() ? object.origin.disk : nullptr;
  if (!contains(path, "$")) return folders.push_back({std::move(path), disk});
  // Distributions differ in what $LIB means.
  for (const std::string& lib : {"lib/" + machine + "-linux-gnu", std::string("lib64"), std::string("lib")})
    folders.push_back({with_token(path, "LIB", lib), disk});
}

void add_search_path(const FileSpace& space, const Loaded& object, std::string_view path,
                     std::vector<Folder>& folders) {
  auto entries = split(path, ':');
  entries.resize(std::min(entries.size(), kSearchPathLimit));
  for (const auto entry : entries) add_folders(space, object, entry, folders);
}

/// The places that the loader tries for one object, in order.
class LibrarySearch {
 public:
  struct Hit {
    Binary* binary = nullptr;
    Folder folder;
  };

  LibrarySearch(FileSpace& space, const LinkMap& map, std::size_t requester) : space_(space) {
    if (map.empty()) return;
    requester_ = {map[requester].binary, map[requester].origin};
    const ElfFacts& facts = requester_.facts();
    defaults_ = !facts.no_default_folders;
    if (facts.runpath) {
      add_search_path(space, requester_, *facts.runpath, runpath_);
      skipped_ = space.system().inherited_folders;
      return;
    }
    for (std::optional<std::size_t> at = requester; at; at = map[*at].loader) {
      const ElfFacts& above = map[*at].facts();
      if (above.rpath && !above.runpath) add_search_path(space, map[*at], *above.rpath, rpath_);
    }
  }

  /// Offers each file of that name until `take` returns true.
  void run(std::string_view name, const std::function<bool(const Hit&)>& take) const {
    const System& system = space_.system();
    const auto in = [&](const Folder& folder, std::string_view file) {
      Binary* binary = space_.find(folder, file);
      return binary != nullptr && take({binary, folder});
    };
    const auto in_any = [&](const auto& folders) {
      return std::ranges::any_of(folders, [&](const auto& folder) { return in(system_folder(folder), name); });
    };
    if (contains(name, "/")) {
      std::vector<Folder> folders;
      if (requester_.binary != nullptr) add_folders(space_, requester_, name.substr(0, name.rfind('/') + 1), folders);
      std::ranges::any_of(folders, [&](const Folder& folder) { return in(folder, base_name(name)); });
      return;
    }
    if (in_any(rpath_)) return;
    auto skipped = skipped_;
    for (const auto& entry : system.library_path) {
      // LD_LIBRARY_PATH may name the same folder again.
      if (const auto inherited = std::ranges::find(skipped, entry); inherited != skipped.end()) {
        skipped.erase(inherited);
        continue;
      }
      Binary* file = space_.find(entry);
      if (file == nullptr
              ? in(space_.folder(entry), name)
              : answers_to(*file, entry, name) && take({file, space_.folder(std::string(folder_of(entry)))})) {
        return;
      }
    }
    if (in_any(runpath_)) return;
    if (const auto cached = system.cache.find(std::string(name)); cached != system.cache.end()) {
      const std::string folder(folder_of(cached->second));
      if ((defaults_ || !has(system.default_folders, folder)) && in(system_folder(folder), base_name(cached->second)))
        return;
    }
    if (!in_any(system.configured_folders) && defaults_) in_any(system.default_folders);
  }

 private:
  /// An image's folders are its own. Without one, they are this machine's if a package on the disk covers them.
  Folder system_folder(const std::string& path) const {
    return space_.system().tree.files.empty() ? space_.folder(path) : Folder{path};
  }
  static Folder system_folder(const Folder& folder) { return folder; }

  bool answers_to(Binary& file, std::string_view path, std::string_view name) const {
    return base_name(path) == name || (space_.facts(file) != nullptr && file.facts()->soname == name);
  }

  FileSpace& space_;
  Loaded requester_;
  std::vector<Folder> rpath_;
  std::vector<Folder> runpath_;
  std::vector<std::string> skipped_;
  bool defaults_ = true;
};

Folder own_folder(const Binary& binary) {
  return {std::string(folder_of(binary.path)), binary.package->on_disk ? binary.package : nullptr};
}

class Mapping {
 public:
  Mapping(FileSpace& space, const Preloaded& preloaded) : space_(space), preloaded_(preloaded) {}

  LinkMap load(Binary& root) && {
    add({&root, own_folder(root)});
    for (std::size_t next = 0; next < map_.size();) {
      const std::size_t end = map_.size();
      std::vector<LibrarySearch> searches;
      for (std::size_t i = next; i < end; ++i) searches.emplace_back(space_, map_, i);
      read_ahead(next, searches);
      for (const auto& search : searches) {
        for (const auto& name : map_[next].facts().needed) {
          const auto dependency = resolve(next, search, name);
          if (dependency.mapped()) names_.try_emplace(name, dependency.binary);
          map_[next].dependencies.push_back(dependency);
        }
        ++next;
      }
    }
    return std::move(map_);
  }

 private:
  void add(Loaded object) {
    if (!mapped_.insert(object.binary).second) return;
    if (!object.facts().soname.empty()) names_.try_emplace(object.facts().soname, object.binary);
    map_.push_back(std::move(object));
  }

  Binary* certain(std::string_view name) const { return preloaded_.certain ? preloaded_.certain(name) : nullptr; }

  /// Reads the likely files of one level as a batch.
  void read_ahead(std::size_t first, const std::vector<LibrarySearch>& searches) {
    std::vector<Binary*> likely;
    std::set<std::string_view> asked;
    for (std::size_t i = 0; i < searches.size(); ++i) {
      for (const auto& name : map_[first + i].facts().needed) {
        if (names_.contains(name) || !asked.insert(name).second) continue;
        Binary* binary = certain(name);
        if (binary == nullptr) searches[i].run(name, [&](const auto& hit) { return (binary = hit.binary) != nullptr; });
        if (binary != nullptr) likely.push_back(binary);
      }
    }
    space_.read(likely);
  }

  /// The loader passes over a file for another machine, and stops at any other.
  bool stops_at(Binary& binary) const {
    const ElfFacts* facts = space_.facts(binary);
    return facts == nullptr || facts->machine == map_.front().facts().machine;
  }

  Dependency take(Dependency dependency, const Folder& origin, std::optional<std::size_t> loader) {
    if (dependency.binary->facts() == nullptr)
      return {dependency.name, Dependency::State::unreadable, dependency.binary};
    add({dependency.binary, origin, loader});
    return dependency;
  }

  Dependency resolve(std::size_t requester, const LibrarySearch& search, std::string_view name) {
    using State = Dependency::State;
    if (const auto known = names_.find(name); known != names_.end()) return {name, State::found, known->second};
    if (Binary* binary = certain(name); binary != nullptr && stops_at(*binary)) {
      return take({name, State::preloaded, binary}, own_folder(*binary), std::nullopt);
    }
    LibrarySearch::Hit found;
    search.run(name, [&](const auto& hit) {
      if (stops_at(*hit.binary)) found = hit;
      return found.binary != nullptr;
    });
    if (found.binary != nullptr) return take({name, State::found, found.binary}, found.folder, requester);

    const System& system = space_.system();
    if (system.complete ? comes_with_host(name) : is_system_library(name)) return {name, State::assumed};
    const bool assumed = system.cuda_assumed && is_cuda_library(name) && cuda_ships(cuda_major_in(system.cuda), name);
    // A wheel's copy is what gets loaded, or else the best witness of what the assumed one holds.
    auto other = preloaded_.possible ? preloaded_.possible(name) : Dependency{name};
    if (other.binary == nullptr || !stops_at(*other.binary)) return {name, assumed ? State::assumed : State::missing};
    if (assumed && other.state == State::doubtful) other.state = State::preloaded;
    return take(other, own_folder(*other.binary), std::nullopt);
  }

  FileSpace& space_;
  const Preloaded& preloaded_;
  LinkMap map_;
  std::set<const Binary*> mapped_;
  /// The sonames of what is mapped, and the names that it was asked for by.
  std::unordered_map<std::string_view, Binary*> names_;
};

}  // namespace

const Dependency* Loaded::dependency(std::string_view name) const {
  const auto found = std::ranges::find(dependencies, name, &Dependency::name);
  return found == dependencies.end() ? nullptr : &*found;
}

LinkMap load_binary(FileSpace& space, Binary& root, const Preloaded& preloaded) {
  return Mapping(space, preloaded).load(root);
}

std::vector<FileSpace::Named> copies_on_path(FileSpace& space, const LinkMap& map, std::size_t requester,
                                             std::string_view name) {
  std::vector<FileSpace::Named> copies;
  LibrarySearch(space, map, requester).run(name, [&](const auto& hit) {
    if (std::ranges::find(copies, hit.binary, &FileSpace::Named::binary) == copies.end()) {
      copies.push_back({"/" + resolve_path(hit.folder.path, name).value_or(std::string(name)), hit.binary});
    }
    return false;
  });
  return copies;
}

}  // namespace abibot
