// pyproject.toml: the standard tables, uv's, and the files that setuptools takes dependencies from. And uv.toml.

#include <algorithm>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "bot/formats/dependency_table.hpp"
#include "bot/formats/requirement_pin.hpp"
#include "bot/formats/toml.hpp"

namespace abibot {
namespace {

std::vector<DataNode> one_or_many(const DataNode& node) {
  return node.kind == DataNode::Kind::list || !node ? node.children : std::vector{node};
}

class ProjectReader {
 public:
  explicit ProjectReader(const PinFile& file) : path_(file.path), root_(parse_toml(file.text)) {}

  FilePins read_project() && {
    const DataNode& project = root_["project"];
    const DataNode& dynamic = root_["tool"]["setuptools"]["dynamic"];
    result_.pins = requirements(project["dependencies"]);
    result_.options = included_files(dynamic["dependencies"]);
    if (project) {
      const bool computed = std::ranges::count(project["dynamic"].items(), "dependencies", &DataNode::text) > 0;
      result_.project = {normalize_name(project["name"].scalar()), project["requires-python"].scalar(),
                         !computed || !result_.options.empty()};
    }
    for (const DataNode& extra : project["optional-dependencies"].entries()) {
      result_.sections.push_back({{requirements(extra)}, normalize_name(extra.key)});
    }
    for (const DataNode& extra : dynamic["optional-dependencies"].entries()) {
      result_.sections.push_back({{{}, included_files(extra)}, normalize_name(extra.key)});
    }
    for (const DataNode& group : root_["dependency-groups"].entries()) add_group(normalize_name(group.key), group);
    result_.listed = requirements(root_["build-system"]["requires"]);
    add_poetry_tables(result_, root_, path_);
    add_pdm_sources(result_, root_, path_);
    if (const DataNode& uv = root_["tool"]["uv"]) {
      result_.uv = settings(uv);
      if (uv["dev-dependencies"]) add_group("dev", uv["dev-dependencies"]);
    }
    return std::move(result_);
  }

  FilePins read_settings() && {
    result_.uv = settings(root_);
    return std::move(result_);
  }

 private:
  Location place(const DataNode& node) const { return {path_, node.line, node.column}; }
  PlacedText placed(const DataNode& node) const { return {node.scalar(), {{0, place(node)}}}; }

  std::vector<InstallerOption> included_files(const DataNode& table) const {
    std::vector<InstallerOption> options;
    for (const DataNode& file : one_or_many(table["file"])) options.push_back({"--requirement", placed(file)});
    return options;
  }

  void add_group(const std::string& name, const DataNode& list) {
    Section group{{requirements(list)}, name};
    for (const DataNode& item : list.children) {
      if (item["include-group"]) group.included.push_back(normalize_name(item["include-group"].text));
    }
    result_.groups.push_back(std::move(group));
  }

  std::vector<Pin> requirements(const DataNode& list, PinRole role = PinRole::requirement) {
    std::vector<Pin> pins;
    attempt(result_, {path_, list.line}, [&] { list.items(); });
    if (list.kind != DataNode::Kind::list) return pins;
    for (const DataNode& item : list.children) {
      if (item["include-group"]) continue;
      try {
        // Hatch writes a local project as `name @ {root:uri}/folder`.
        PlacedText written = placed(item);
        written.text = replace_all(written.text, "{root:uri}", "file:.");
        if (auto pin = requirement_pin(written)) {
          pins.emplace_back(std::move(*pin)).role = role;
        } else {
          result_.unresolved.push_back(written);
        }
      } catch (const Error& error) {
        result_.problems.push_back({{path_, item.line}, error.what(), Unchecked::Kind::malformed});
      }
    }
    return pins;
  }

  std::vector<InstallerOption> options_in(const DataNode& table) const {
    std::vector<InstallerOption> options;
    for (const DataNode& entry : table.entries()) {
      for (const DataNode& value : one_or_many(entry)) {
        if (value.kind != DataNode::Kind::text) continue;
        extend(options, options_of_setting(entry.key, placed(value), InstallerOption::Origin::configuration));
      }
    }
    return options;
  }

  UvSettings settings(const DataNode& table) {
    UvSettings uv{options_in(table), options_in(table["pip"])};
    for (const DataNode& index : table["index"].items()) {
      if (index["url"].scalar().empty()) throw LineError(index.line, "an index needs a `url`");
      uv.indexes[index["name"].scalar()] = index["url"].scalar();
      if (index["explicit"].text == "true") continue;
      const auto add = [&](const char* name) {
        uv.options.push_back({name, placed(index["url"]), InstallerOption::Origin::configuration});
      };
      // A flat index is a page of links that has a place in the order of indexes, and so is given as both.
      const bool flat = index["format"].text == "flat";
      if (flat) add("--find-links");
      if (!flat || index["url"].scalar().starts_with("http"))
        add(index["default"].text == "true" ? "--index-url" : "--index");
    }
    uv.pins = requirements(table["constraint-dependencies"], PinRole::constraint);
    extend(uv.pins, requirements(table["override-dependencies"], PinRole::patch));
    for (const DataNode& entry : table["sources"].entries()) {
      for (const DataNode& source : one_or_many(entry)) uv.sources.push_back(source_of(entry.key, source));
    }
    if (table["workspace"]) uv.members.emplace();
    for (const DataNode& glob : table["workspace"]["members"].items()) uv.members->push_back(glob.scalar());
    if (table["default-groups"]) uv.default_groups.emplace();
    for (const DataNode& name : one_or_many(table["default-groups"])) {
      uv.default_groups->push_back(normalize_name(name.scalar()));
    }
    for (const DataNode& conflict : table["conflicts"].items()) {
      auto& extras = uv.conflicts.emplace_back();
      for (const DataNode& side : conflict.items()) {
        if (side["extra"]) extras.push_back(normalize_name(side["extra"].scalar()));
      }
    }
    return uv;
  }

  UvSource source_of(const std::string& name, const DataNode& source) const {
    const DataNode& address = source["git"] ? source["git"] : source["url"];
    const DataNode& revision = source["rev"] ? source["rev"] : source["tag"] ? source["tag"] : source["branch"];
    return {.name = normalize_name(name),
            .extra = normalize_name(source["extra"].scalar()),
            .group = normalize_name(source["group"].scalar()),
            .marker = source["marker"].scalar(),
            .index = source["index"].scalar(),
            .url = (source["git"] ? "git+" : "") + address.scalar(),
            .path = source["path"].scalar(),
            .workspace = source["workspace"].text == "true",
            .revision = revision.scalar(),
            .location = place(revision ? revision : address)};
  }

  const std::string& path_;
  DataNode root_;
  FilePins result_;
};

}  // namespace

FilePins read_pyproject(const PinFile& file, const Config& /*config*/) {
  return ProjectReader(file).read_project();
}

FilePins read_uv_toml(const PinFile& file, const Config& /*config*/) {
  return ProjectReader(file).read_settings();
}

}  // namespace abibot
