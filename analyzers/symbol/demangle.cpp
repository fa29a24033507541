#include <algorithm>
#include <cstdlib>
#include <memory>
#include <memory_resource>
#include <type_traits>
#include <unordered_map>

#include <llvm/Demangle/ItaniumDemangle.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/symbol/signature.hpp"

namespace abibot {
namespace {

namespace itanium = llvm::itanium_demangle;
using itanium::Node;

class NodeArena {
 public:
  void reset() { memory_.release(); }
  template <class T, class... Arguments>
  T* makeNode(Arguments&&... arguments) {
    return new (memory_.allocate(sizeof(T), alignof(T))) T(std::forward<Arguments>(arguments)...);
  }
  void* allocateNodeArray(std::size_t size) { return memory_.allocate(sizeof(Node*) * size + 1, alignof(Node*)); }

 private:
  std::pmr::monotonic_buffer_resource memory_;
};

/// LLVM's parser, which gives up where it would nest too deeply. Every cycle of the grammar passes one of these.
class BoundedParser : public itanium::AbstractManglingParser<BoundedParser, NodeArena> {
  using Base = itanium::AbstractManglingParser<BoundedParser, NodeArena>;

  Node* nested(auto parse) {
    if (depth_ >= kNameDepthLimit || ++steps_ > 8 * kMangledLengthLimit) return nullptr;
    ++depth_;
    Node* node = parse();
    --depth_;
    return node;
  }

  std::size_t depth_ = 0;
  std::size_t steps_ = 0;

 public:
  using Base::Base;

  Node* parseType() {
    return nested([&] { return Base::parseType(); });
  }
  Node* parseQualifiedType() {
    return nested([&] { return Base::parseQualifiedType(); });
  }
  Node* parseExpr() {
    return nested([&] { return Base::parseExpr(); });
  }
  Node* parseBracedExpr() {
    return nested([&] { return Base::parseBracedExpr(); });
  }
  Node* parseTemplateArg() {
    return nested([&] { return Base::parseTemplateArg(); });
  }
  Node* parseTemplateParamDecl(TemplateParamList* parameters) {
    return nested([&] { return Base::parseTemplateParamDecl(parameters); });
  }
  Node* parseName(NameState* state = nullptr) {
    return nested([&] { return Base::parseName(state); });
  }
  Node* parseEncoding(bool parameters = true) {
    return nested([&] { return Base::parseEncoding(parameters); });
  }
};

/// Bounds what a tree prints without printing it. Substitutions share nodes, so each is measured once.
class PrintedSize {
 public:
  bool acceptable(const Node* root) {
    measure(root);
    return !refused_;
  }

 private:
  struct Size {
    std::size_t bytes = 0;
    std::size_t height = 0;
    /// The most elements of a pack below, each of which an expansion prints its pattern for.
    std::size_t pack = 1;
  };

  template <class Part>
  void add(Size& size, const Part& part) {
    if constexpr (std::is_convertible_v<Part, const Node*>) {
      const Size child = measure(part);
      size = {size.bytes + child.bytes, std::max(size.height, child.height + 1), std::max(size.pack, child.pack)};
    } else if constexpr (std::is_same_v<Part, itanium::NodeArray>) {
      for (const Node* element : part) add(size, element);
    } else if constexpr (std::is_same_v<Part, std::string_view>) {
      size.bytes += part.size();
    }
  }

  Size measure(const Node* node) {
    if (node == nullptr || refused_) return {};
    if (const auto known = sizes_.find(node); known != sizes_.end()) return known->second;
    refused_ = ++depth_ > kNameDepthLimit;
    Size size{.bytes = 4};
    node->visit([&]<class Kind>(const Kind* exact) {
      if constexpr (std::is_same_v<Kind, itanium::ForwardTemplateReference>) {
        add(size, exact->Ref);
      } else if constexpr (std::is_same_v<Kind, itanium::ParameterPack>) {
        exact->match([&](itanium::NodeArray elements) {
          add(size, elements);
          size.pack = std::max(size.pack, elements.size());
        });
      } else {
        exact->match([&](const auto&... parts) { (add(size, parts), ...); });
      }
    });
    const auto kind = node->getKind();
    if (kind == Node::KParameterPackExpansion || kind == Node::KSizeofParamPackExpr || kind == Node::KFoldExpr) {
      size.bytes *= size.pack;
    }
    --depth_;
    refused_ = refused_ || size.bytes > kDemangledLengthLimit || size.height > kNameDepthLimit;
    return sizes_[node] = size;
  }

  std::unordered_map<const Node*, Size> sizes_;
  std::size_t depth_ = 0;
  bool refused_ = false;
};

std::string printed(const Node* node) {
  itanium::OutputBuffer buffer;
  node->print(buffer);
  const std::unique_ptr<char, void (*)(void*)> owner(buffer.getBuffer(), std::free);
  return {buffer.getBuffer(), buffer.getBuffer() + buffer.getCurrentPosition()};
}

std::vector<std::string> printed_parameters(const itanium::FunctionEncoding& function) {
  std::vector<std::string> parameters;
  for (const Node* parameter : function.getParams()) {
    if (parameter->getKind() != Node::KParameterPackExpansion) {
      parameters.push_back(printed(parameter));
      continue;
    }
    for (auto& element : parse_signature("f(" + printed(parameter) + ")").parameters) {
      parameters.push_back(std::move(element));
    }
  }
  return parameters;
}

std::string printed_qualifiers(const itanium::FunctionEncoding& function) {
  std::vector<std::string> words;
  if ((function.getCVQuals() & itanium::QualConst) != 0) words.emplace_back("const");
  if ((function.getCVQuals() & itanium::QualVolatile) != 0) words.emplace_back("volatile");
  if (function.getRefQual() == itanium::FrefQualLValue) words.emplace_back("&");
  if (function.getRefQual() == itanium::FrefQualRValue) words.emplace_back("&&");
  return join(words, " ");
}

}  // namespace

std::optional<Signature> demangle(std::string_view symbol) {
  if (symbol.size() > kMangledLengthLimit) return std::nullopt;
  if (!symbol.starts_with("_Z")) return Signature{.name = std::string(symbol), .plain = true};
  BoundedParser parser(symbol.data(), symbol.data() + symbol.size());
  const Node* node = parser.parse();
  if (node == nullptr || !PrintedSize().acceptable(node)) return std::nullopt;

  Signature signature;
  if (node->getKind() == Node::KSpecialName) {
    static_cast<const itanium::SpecialName*>(node)->match([&](std::string_view special, const Node* child) {
      signature.special = special;
      node = child;
    });
  }
  if (node->getKind() == Node::KFunctionEncoding) {
    const auto& function = *static_cast<const itanium::FunctionEncoding*>(node);
    signature.function = true;
    signature.parameters = printed_parameters(function);
    signature.qualifiers = printed_qualifiers(function);
    if (function.getReturnType() != nullptr) signature.result = printed(function.getReturnType());
    node = function.getName();
  }
  set_qualified_name(signature, printed(node));
  return signature;
}

}  // namespace abibot
