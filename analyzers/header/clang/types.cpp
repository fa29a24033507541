#include <algorithm>

#include <clang/AST/DeclTemplate.h>

#include "analyzers/base/text/lists.hpp"
#include "analyzers/base/text/text.hpp"
#include "analyzers/header/clang/extraction.hpp"
#include "analyzers/header/clang/names.hpp"

namespace abibot {
namespace {

/// How a template of the system holds its arguments.
Holding holding_in(const clang::NamedDecl& pattern) {
  static const auto kInPlace = split_words("optional pair tuple array variant atomic complex expected");
  static const auto kContainers = split_words(
      "vector deque list forward_list map multimap set multiset unordered_map unordered_multimap unordered_set "
      "unordered_multiset queue priority_queue stack valarray initializer_list span");
  const std::string name = pattern.getNameAsString();
  return has(kInPlace, name) ? Holding::value : has(kContainers, name) ? Holding::element : Holding::pointer;
}

void add_uses(const Type& part, Holding holding, Type& whole) {
  for (const auto& use : part.uses) add_once(whole.uses, TypeUse{use.name, std::max(use.holding, holding)});
}

/// What a function that is pointed to takes by value stays `callback`, however the pointer is held.
void add_pointee_uses(const Type& part, Type& whole) {
  for (const auto& use : part.uses) {
    add_once(whole.uses, use.holding == Holding::callback ? use : TypeUse{use.name, Holding::pointer});
  }
}

}  // namespace

TypeId Extraction::type_id(clang::QualType type) {
  if (const auto known = type_ids_.find(type); known != type_ids_.end()) return known->second;
  Type described;
  const bool sound = describe(type, described);
  const auto id = static_cast<TypeId>(model_.types.size());
  model_.types.push_back(std::move(described));
  if (!sound) spoiled_types_.insert(id);
  return type_ids_[type] = id;
}

bool Extraction::describe(clang::QualType type, Type& described) {
  const clang::QualType canonical = type.getCanonicalType();
  described.spelled = type.getAsString(policy_);
  described.canonical = canonical.getAsString(policy_);
  described.is_const = canonical.isConstQualified();
  bool sound = !type->containsErrors();
  for (const auto* alias = type->getAs<clang::TypedefType>(); alias != nullptr;
       alias = alias->desugar()->getAs<clang::TypedefType>()) {
    if (!is_own(*alias->getDecl())) break;
    sound = sound && !has_error(*alias->getDecl());
    if (!binary_only_) described.aliases.push_back(name_of(*alias->getDecl()));
  }
  const auto add_part = [&](clang::QualType part) -> const Type& {
    const TypeId id = type_id(part);
    described.parts.push_back(id);
    sound = sound && !spoiled_types_.contains(id);
    for (const auto& alias : model_.types[id].aliases) add_once(described.aliases, alias);
    return model_.types[id];
  };

  if (const auto* atomic = type->getAs<clang::AtomicType>()) {
    described.is_atomic = true;
    type = atomic->getValueType();
  }
  if (type->isVoidType()) {
    described.kind = Type::Kind::none;
  } else if (type->isPointerType() || type->isReferenceType()) {
    described.kind = type->isPointerType() ? Type::Kind::pointer : Type::Kind::reference;
    add_pointee_uses(add_part(type->getPointeeType()), described);
  } else if (const auto* array = context_.getAsArrayType(type)) {
    described.kind = Type::Kind::array;
    add_uses(add_part(array->getElementType()), Holding::value, described);
  } else if (const auto* function = type->getAs<clang::FunctionType>()) {
    described.kind = Type::Kind::function;
    described.name = convention_text(*function);
    add_uses(add_part(function->getReturnType()), Holding::callback, described);
    if (const auto* prototype = llvm::dyn_cast<clang::FunctionProtoType>(function)) {
      for (const auto parameter : prototype->param_types()) add_uses(add_part(parameter), Holding::callback, described);
    }
  } else if (const auto* tag = type->getAsTagDecl(); tag != nullptr && !type->isDependentType()) {
    described.kind = tag->isEnum() ? Type::Kind::enumeration : Type::Kind::record;
    use_tag(*tag, described);
    if (const auto* instance = type->getAs<clang::TemplateSpecializationType>(); instance != nullptr && !binary_only_) {
      for (const auto& argument : instance->template_arguments()) {
        if (argument.getKind() == clang::TemplateArgument::Type) add_part(argument.getAsType());
      }
      described.parts.clear();
    }
  } else if (type->isIntegerType() || type->isRealFloatingType()) {
    described.kind = type->isIntegerType() ? Type::Kind::integer : Type::Kind::floating;
  }
  described.is_signed = type->isSignedIntegerOrEnumerationType();

  const auto* element = canonical->getBaseElementTypeUnsafe()->getAsTagDecl();
  if (sound && !type->isDependentType() && !type->isIncompleteType() && !type->isFunctionType() &&
      !type->isUndeducedType() && (element == nullptr || !element->isInvalidDecl()) && type->isConstantSizeType()) {
    described.bits = context_.getTypeSize(canonical);
  }
  return sound;
}

void Extraction::use_tag(const clang::TagDecl& tag, Type& described) {
  described.name = name_of(tag);
  const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&tag);
  if (is_own(tag)) {
    described.uses.push_back({described.name, Holding::value});
    mentioned_.emplace_back(&tag, depth_ + 1);
  } else if (instance != nullptr) {
    use_arguments(instance->getTemplateArgs().asArray(), holding_in(*instance), described);
  }
}

void Extraction::use_arguments(llvm::ArrayRef<clang::TemplateArgument> arguments, Holding holding, Type& described) {
  for (const auto& argument : arguments) {
    if (argument.getKind() == clang::TemplateArgument::Pack)
      use_arguments(argument.pack_elements(), holding, described);
    if (argument.getKind() != clang::TemplateArgument::Type) continue;
    const TypeId id = type_id(argument.getAsType());
    if (holding == Holding::pointer) {
      add_pointee_uses(model_.types[id], described);
    } else {
      add_uses(model_.types[id], holding, described);
    }
  }
}

std::string convention_text(const clang::FunctionType& type) {
  const auto* prototype = llvm::dyn_cast<clang::FunctionProtoType>(&type);
  const bool usual = type.getCallConv() == clang::CC_C || type.getCallConv() == clang::CC_X86_64SysV;
  return (usual ? "" : clang::FunctionType::getNameForCallConv(type.getCallConv()).str()) +
         (prototype != nullptr && prototype->isVariadic() ? "..." : "");
}

}  // namespace abibot
