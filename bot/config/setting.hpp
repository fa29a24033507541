#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "bot/config/data_node.hpp"

namespace abibot {

/// A value in a configuration file, read as the shape that its key calls for. Every refusal is a LineError that names
/// the key. An empty value is an empty text, list or mapping.
class Setting {
 public:
  /// Checks a text and gives its normal form; see values.hpp.
  using Form = std::function<std::string(std::string_view)>;
  struct Key {
    std::string_view name;
    std::function<void(const Setting&)> read;
  };

  /// The node must outlive the Setting.
  explicit Setting(const DataNode& node, std::string path = {}) : node_(&node), path_(std::move(path)) {}

  int line() const { return node_->line; }
  int column() const { return node_->column; }
  /// `cause` completes the sentence "`KEY` ...".
  [[noreturn]] void refuse(std::string_view cause) const;

  std::string text(const Form& form = {}) const;
  /// A lone value is a list of one.
  std::vector<Setting> items() const;
  std::vector<std::string> texts(const Form& form = {}) const;
  /// Reads a mapping whose keys the user chooses.
  void each(const std::function<void(const std::string& key, const Setting&)>& read) const;
  /// Reads a mapping that may hold only these keys, in any letter case and with `-` for `_`.
  void read(const std::vector<Key>& keys) const;

  /// Keys that replace a variable's value.
  static Key key(std::string_view name, bool& into);
  static Key key(std::string_view name, std::string& into, const Form& form = {});
  static Key key(std::string_view name, std::vector<std::string>& into, const Form& form = {});

 private:
  const DataNode* node_;
  std::string path_;
};

}  // namespace abibot
