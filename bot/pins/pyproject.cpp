// pyproject.toml: the standard tables, uv's, and the files that setuptools takes dependencies from.

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/pins/pip.hpp"
#include "bot/pins/toml.hpp"
#include "bot/version/marker.hpp"

namespace abibot {
namespace {

std::string both_markers(const std::string& a, const std::string& b) {
  return a.empty() || b.empty() ? a + b : "(" + a + ") and (" + b + ")";
}

std::vector<DataNode> one_or_many(const DataNode& node) {
  return node.kind == DataNode::Kind::list || !node ? node.children : std::vector{node};
}

class ProjectReader {
 public:
  ProjectReader(const PinFile& file, const DataNode& root) : path_(file.path), root_(root), uv_(root["tool"]["uv"]) {}

  FilePins read() {
    const DataNode& project = root_["project"];
    read_indexes();
    for (const DataNode& source : uv_["sources"].entries()) sources_[normalize_name(source.key)] = &source;
    if (project) {
      result_.project = {normalize_name(project["name"].scalar()), project["requires-python"].scalar()};
    }
    result_.pins = requirements(project["dependencies"]);
    for (const DataNode& extra : project["optional-dependencies"].entries()) {
      Section& section = result_.sections.emplace_back();
      section.name = normalize_name(extra.key);
      section.pins = requirements(extra, section.name);
    }
    if (project) expand_own_extras();
    extend(result_.pins, requirements(uv_["constraint-dependencies"], "", PinRole::constraint));
    extend(result_.pins, requirements(uv_["override-dependencies"], "", PinRole::patch));
    for (const DataNode& file : one_or_many(root_["tool"]["setuptools"]["dynamic"]["dependencies"]["file"])) {
      result_.includes.push_back({file.scalar(), {path_, file.line, file.column}});
    }
    result_.listed = requirements(root_["build-system"]["requires"]);
    for (const DataNode& group : root_["dependency-groups"].entries()) extend(result_.listed, requirements(group));
    return std::move(result_);
  }

 private:
  void read_indexes() {
    index_.index_url = uv_["index-url"].scalar();
    for (const DataNode& url : uv_["extra-index-url"].items()) index_.extra_index_urls.push_back(url.scalar());
    for (const DataNode& url : uv_["find-links"].items()) index_.find_links.push_back(url.scalar());
    index_.no_index = uv_["no-index"].text == "true";
    index_.pre = uv_["prerelease"].text == "allow";
    for (const DataNode& index : uv_["index"].items()) {
      const std::string& url = index["url"].scalar();
      named_indexes_[index["name"].scalar()] = url;
      if (index["explicit"].text == "true") continue;
      if (index["default"].text == "true") {
        index_.index_url = url;
      } else {
        (index["format"].text == "flat" ? index_.find_links : index_.extra_index_urls).push_back(url);
      }
    }
  }

  std::vector<Pin> requirements(const DataNode& list, const std::string& extra = {},
                                PinRole role = PinRole::requirement) {
    std::vector<Pin> pins;
    attempt(result_, {path_, list.line}, [&] { list.items(); });
    if (list.kind != DataNode::Kind::list) return pins;
    for (const DataNode& item : list.children) {
      if (item["include-group"]) continue;
      attempt(result_, {path_, item.line}, [&] {
        // Hatch writes a local project as `name @ {root:uri}/folder`.
        if (contains(item.scalar(), "{root:")) return;
        auto pin = requirement_pin({item.text, {{0, {path_, item.line, item.column}}}});
        if (!pin) return;
        pin->role = role;
        pin->index = index_;
        add_with_sources(pins, *pin, extra);
      });
    }
    return pins;
  }

  /// Adds the pin once for each entry of `tool.uv.sources` that applies to it.
  void add_with_sources(std::vector<Pin>& pins, const Pin& pin, const std::string& extra) const {
    bool covered = false;
    const auto sources = sources_.find(pin.name);
    for (const DataNode& source : sources == sources_.end() ? std::vector<DataNode>() : one_or_many(*sources->second)) {
      if (source["group"] || (source["extra"] && normalize_name(source["extra"].scalar()) != extra)) continue;
      if (source["path"] || source["workspace"]) return;
      Pin sourced = pin;
      const std::string& marker = source["marker"].scalar();
      covered = marker_holds(marker, {}) || marker_holds(marker, {.platform = "aarch64"}) || covered;
      sourced.marker = both_markers(pin.marker, marker);
      if (const DataNode& name = source["index"]) {
        const auto url = named_indexes_.find(name.scalar());
        if (url != named_indexes_.end()) sourced.index = {.index_url = url->second, .pre = index_.pre};
      } else if (const DataNode& address = source["git"] ? source["git"] : source["url"]) {
        sourced.url = (source["git"] ? "git+" : "") + address.scalar();
        sourced.revision = source["rev"].text + source["tag"].text + source["branch"].text;
      }
      pins.push_back(std::move(sourced));
    }
    // Sources that are only for other systems leave the package to the usual indexes.
    if (!covered) pins.push_back(pin);
  }

  /// Replaces `own-name[a]` by the pins of the extra `a`.
  void expand_own_extras() {
    std::map<std::string, std::vector<Pin>> written;
    for (const Section& section : result_.sections) written[section.name] = section.pins;
    const auto expand = [&](std::vector<Pin>& pins, std::set<std::string> seen) {
      for (std::size_t i = 0; i < pins.size(); ++i) {
        if (pins[i].name != result_.project->name) continue;
        const Pin own = pins[i];
        for (const std::string& extra : own.extras) {
          if (!seen.insert(extra).second) continue;
          for (const Pin& pin : written[extra]) pins.emplace_back(pin).marker = both_markers(own.marker, pin.marker);
        }
      }
      std::erase_if(pins, [&](const Pin& pin) { return pin.name == result_.project->name; });
    };
    expand(result_.pins, {});
    for (Section& section : result_.sections) expand(section.pins, {section.name});
  }

  const std::string& path_;
  const DataNode& root_;
  const DataNode& uv_;
  IndexOptions index_;
  std::map<std::string, std::string> named_indexes_;
  std::map<std::string, const DataNode*> sources_;
  FilePins result_;
};

}  // namespace

FilePins read_pyproject(const PinFile& file, const Config& /*config*/) {
  const DataNode root = parse_toml(file.text);
  return ProjectReader(file, root).read();
}

}  // namespace abibot
