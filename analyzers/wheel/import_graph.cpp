#include "analyzers/wheel/import_graph.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot {
namespace {

struct PythonLine {
  std::size_t indent = 0;
  std::string text;
};

/// Without comments and long strings. An import that goes on over several lines is one line.
std::vector<PythonLine> python_lines(std::string_view source) {
  std::vector<PythonLine> lines;
  std::string_view quotes;
  bool in_brackets = false;
  bool continued = false;
  for (const auto line : split_lines(without_bom(source))) {
    const bool quoted = !quotes.empty();
    for (std::size_t at = 0; at + 3 <= line.size() && (!quotes.empty() || line[at] != '#'); ++at) {
      const auto mark = line.substr(at, 3);
      if (quotes.empty() ? mark != R"(""")" && mark != "'''" : mark != quotes) continue;
      quotes = quotes.empty() ? mark : std::string_view();
      at += 2;
    }
    const auto text = trim(line.substr(0, line.find('#')));
    if (quoted || text.empty()) continue;
    if (!continued) lines.push_back({line.find_first_not_of(" \t")});
    std::string& whole = lines.back().text;
    whole.append(text.substr(0, text.size() - (text.ends_with('\\') ? 1 : 0))).push_back(' ');
    in_brackets = (in_brackets || (whole.starts_with("from ") && contains(text, "("))) && !contains(text, ")");
    continued = in_brackets || text.ends_with('\\');
  }
  return lines;
}

/// `package` is the folder of the file that holds the statement.
void add_imported_names(std::string_view package, std::string statement, std::vector<std::string>& names) {
  std::ranges::replace_if(statement, [](char letter) { return letter == '(' || letter == ')'; }, ' ');
  const std::string_view text = std::string_view(statement).substr(0, statement.find(';'));
  std::string parent;
  std::size_t list = std::string_view("import ").size();
  if (text.starts_with("from ")) {
    const auto keyword = text.find(" import ", 4);
    if (keyword == std::string_view::npos) return;
    const auto written = trim(text.substr(4, keyword - 4));
    const auto dots = std::min(written.find_first_not_of('.'), written.size());
    for (std::size_t i = 1; i < dots; ++i) package = folder_of(package);
    if (dots > 0) parent = replace_all(package, "/", ".");
    if (dots < written.size()) parent.append(parent.empty() ? "" : ".").append(written.substr(dots));
    names.push_back(parent);
    parent += '.';
    list += keyword + 1;
  } else if (!text.starts_with("import ")) {
    return;
  }
  for (const auto item : split(text.substr(list), ',')) {
    if (const auto words = split_words(item); !words.empty()) names.push_back(parent + std::string(words.front()));
  }
}

}  // namespace

std::string python_module_of(std::string_view path) {
  const auto file = base_name(path);
  const auto name = file.substr(0, file.find('.'));
  const std::string package = replace_all(folder_of(path), "/", ".");
  return name == "__init__" ? package : package + (package.empty() ? "" : ".") + std::string(name);
}

std::vector<std::string> eager_imports(std::string_view path, std::string_view text) {
  const auto lines = python_lines(text);
  std::vector<std::string> names;
  std::vector<std::string> tried;
  for (auto head = lines.begin(); head != lines.end();) {
    const auto end = std::find_if(head + 1, lines.end(), [](const PythonLine& line) { return line.indent == 0; });
    const auto is_direct = [&](const PythonLine& line) { return line.indent == head[1].indent; };
    if (!head->text.starts_with("except")) {
      extend(names, tried);
      tried.clear();
      add_imported_names(folder_of(path), head->text, names);
    } else if (std::none_of(head + 1, end,
                            [&](const auto& line) { return is_direct(line) && line.text.starts_with("raise "); })) {
      tried.clear();
    }
    for (auto line = head + 1; head->text.starts_with("try:") && line != end; ++line) {
      if (is_direct(*line)) add_imported_names(folder_of(path), line->text, tried);
    }
    head = end;
  }
  extend(names, tried);
  return names;
}

ImportGraph::ImportGraph(const FileTree& sources) : files_(sources.size()) {
  for (const auto& [path, text] : sources) {
    const std::string own = python_module_of(path);
    for (auto& name : eager_imports(path, text)) importers_.emplace(std::move(name), own);
    if (contains(own, ".")) importers_.emplace(own.substr(0, own.rfind('.')), own);
  }
}

bool ImportGraph::is_imported_by_most(const std::string& module) const {
  std::set<std::string> reaching;
  for (std::vector<std::string> pending = {module}; !pending.empty();) {
    const auto [first, last] = importers_.equal_range(pending.back());
    pending.pop_back();
    for (auto at = first; at != last; ++at) {
      if (reaching.insert(at->second).second) pending.push_back(at->second);
    }
  }
  return reaching.contains(module.substr(0, module.find('.'))) || reaching.size() * 2 > files_;
}

}  // namespace abibot
