#include "analyzers/header/namespace_folding.hpp"

#include <cctype>
#include <ranges>
#include <type_traits>
#include <utility>

namespace abibot {
namespace {

/// Goes through a value as an archive does, and changes each string.
struct Respelling {
  std::string from;
  std::string to;

  void operator()(auto&... values) { (visit(values), ...); }

  void respell(std::string& text) const {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at)) {
      const auto before = static_cast<unsigned char>(at == 0 ? ' ' : text[at - 1]);
      const bool starts_name = std::isalnum(before) == 0 && before != '_' && before != ':';
      if (starts_name) text.replace(at, from.size(), to);
      at += starts_name ? to.size() : 1;
    }
  }

  template <class T>
  void visit(T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
      respell(value);
    } else if constexpr (requires { typename T::node_type; }) {
      T changed;
      while (!value.empty()) {
        auto node = value.extract(value.begin());
        if constexpr (requires { node.key(); }) {
          (*this)(node.key(), node.mapped());
        } else {
          visit(node.value());
        }
        changed.insert(std::move(node));
      }
      value = std::move(changed);
    } else if constexpr (std::ranges::range<T>) {
      for (auto& item : value) visit(item);
    } else if constexpr (std::is_class_v<T>) {
      value.serialize(*this);
    }
  }
};

}  // namespace

void fold_namespaces(HeaderModel& model, const ByName<std::string>& folds) {
  // A name sorts after those that it lies in, so inner namespaces are folded first.
  for (const auto& [numbered, spelled] : std::views::reverse(folds)) {
    Respelling{numbered + "::", spelled.empty() ? "" : spelled + "::"}.visit(model);
  }
}

}  // namespace abibot
