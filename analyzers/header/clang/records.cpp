#include <algorithm>

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/VTableBuilder.h>
#include <clang/Basic/SourceManager.h>

#include "analyzers/base/text/text.hpp"
#include "analyzers/header/clang/extraction.hpp"
#include "analyzers/header/clang/names.hpp"
#include "analyzers/header/clang/passing.hpp"
#include "analyzers/header/conventions.hpp"

namespace abibot {
namespace {

/// A template can name ever larger instantiations of itself. They are made up to this many steps from written code.
constexpr int kInstantiationDepthLimit = 4;

bool is_constructible(const clang::CXXRecordDecl& record) {
  const auto usable = [](const clang::CXXMethodDecl& method) {
    return !method.isDeleted() && method.getAccess() != clang::AS_private;
  };
  if (record.getDestructor() != nullptr && !usable(*record.getDestructor())) return false;
  if (!record.hasUserDeclaredConstructor() || record.hasInheritedConstructor()) return true;
  return std::ranges::any_of(record.decls(), [&](const clang::Decl* member) {
    const auto* constructor = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(member->getAsFunction());
    return constructor != nullptr && !constructor->isCopyOrMoveConstructor() && usable(*constructor);
  });
}

bool has_inline_constructor(const clang::CXXRecordDecl& record) {
  if (!record.hasUserDeclaredConstructor()) return record.hasNonTrivialDefaultConstructor();
  return std::ranges::any_of(record.ctors(), [](const clang::CXXConstructorDecl* constructor) {
    return !constructor->isCopyOrMoveConstructor() && !constructor->isDeleted() && !constructor->isTrivial() &&
           constructor->isInlined();
  });
}

bool has_inline_copy(const clang::CXXRecordDecl& record) {
  const auto* destructor = record.getDestructor();
  if (record.hasNonTrivialDestructor() && (destructor == nullptr || destructor->isInlined())) return true;
  if (!record.hasNonTrivialCopyConstructor()) return false;
  return record.hasSimpleCopyConstructor() || std::ranges::any_of(record.ctors(), [](const auto* constructor) {
           return constructor->isCopyOrMoveConstructor() && constructor->isDefaulted() && !constructor->isDeleted();
         });
}

/// What the last comment that says anything between two places in one file says of the fields after it.
FieldMark mark_between(const clang::ASTContext& context, clang::SourceLocation from, clang::SourceLocation to) {
  const auto& sources = context.getSourceManager();
  const auto [file, start] = sources.getDecomposedExpansionLoc(from);
  const auto [last_file, end] = sources.getDecomposedExpansionLoc(to);
  FieldMark mark = FieldMark::none;
  if (file.isInvalid() || file != last_file) return mark;
  std::string_view text = sources.getBufferData(file).slice(start, end);
  for (auto open = text.find("/*"); open != std::string_view::npos; open = text.find("/*")) {
    const std::string_view comment = text.substr(open, text.find("*/", open) - open);
    if (const FieldMark said = field_mark(comment); said != FieldMark::none) mark = said;
    text.remove_prefix(open + comment.size());
  }
  return mark;
}

std::string method_name(const clang::CXXMethodDecl& method) {
  return llvm::isa<clang::CXXDestructorDecl>(method) ? "~" : method.getNameAsString();
}

/// The outermost of the bases that share a secondary table.
const clang::CXXRecordDecl* table_owner(const clang::VTableLayout& layout, unsigned table) {
  const clang::CXXRecordDecl* owner = nullptr;
  for (const auto& [subobject, point] : layout.getAddressPoints()) {
    if (point.VTableIndex == table && (owner == nullptr || subobject.getBase()->isDerivedFrom(owner))) {
      owner = subobject.getBase();
    }
  }
  return owner;
}

}  // namespace

bool Extraction::is_spoiled(const clang::RecordDecl& record) {
  if (record.isInvalidDecl()) return true;
  if (error_lines_.empty() || !is_own(record)) return false;
  if (const auto known = spoiled_records_.find(&record); known != spoiled_records_.end()) return known->second;

  // An error in a member that takes no room and no slot leaves the layout sound.
  auto lines = error_lines(record);
  for (const auto* member : record.decls()) {
    const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(member->getAsFunction());
    if (member->isImplicit() || method == nullptr || method->isVirtual() || method->hasAttr<clang::OverrideAttr>()) {
      continue;
    }
    for (const unsigned line : error_lines(*member)) std::erase(lines, line);
  }
  const auto is_spoiled_part = [&](clang::QualType type) {
    const auto* inner = type->getBaseElementTypeUnsafe()->getAsTagDecl();
    const auto* inner_record = llvm::dyn_cast_or_null<clang::RecordDecl>(inner);
    return spoiled_types_.contains(type_id(type)) ||
           (inner_record != nullptr ? is_spoiled(*inner_record) : inner != nullptr && has_error(*inner));
  };
  bool spoiled = !lines.empty();
  for (const auto* field : record.fields()) spoiled = spoiled || has_error(*field) || is_spoiled_part(field->getType());
  if (const auto* cxx = llvm::dyn_cast<clang::CXXRecordDecl>(&record)) {
    for (const auto& base : cxx->bases()) spoiled = spoiled || is_spoiled_part(base.getType());
  }
  return spoiled_records_[&record] = spoiled;
}

void Extraction::add_record(const clang::RecordDecl& named) {
  if (named.isLambda() || (named.isTemplated() && binary_only_) || !first_visit(named)) return;
  const std::size_t errors = parsed_.errors.size();
  if (named.getDefinition() == nullptr && !named.isTemplated() && depth_ <= kInstantiationDepthLimit) {
    sema_.isCompleteType(named.getLocation(), context_.getRecordType(&named));
  }
  const clang::RecordDecl* record = named.getDefinition();
  if (record == nullptr) {
    model_.other_names.insert(name_of(named));
    return;
  }
  if (parsed_.errors.size() > errors) {
    model_.spoiled.insert(name_of(named));
    return;
  }
  add_members(*record);
  if (const auto* derived = llvm::dyn_cast<clang::CXXRecordDecl>(record); derived && !derived->isInvalidDecl()) {
    for (const auto& base : derived->bases()) {
      if (base.getAccessSpecifier() != clang::AS_private) reveal(*record, base.getType());
    }
  }
  if (record->isTemplated() || record->isAnonymousStructOrUnion()) return;

  Record described{declared(*record)};
  if (is_spoiled(*record)) {
    model_.spoiled.insert(described.name);
    return;
  }
  if (model_.records.contains(described.name)) return;
  // An attribute on the alias that names a record counts as its own.
  const auto* alias = record->getTypedefNameForAnonDecl();
  const auto type = alias != nullptr ? context_.getTypedefType(alias) : context_.getRecordType(record);
  described.size = described.data_size = context_.getTypeSizeInChars(type).getQuantity();
  described.alignment = context_.getTypeAlignInChars(type).getQuantity();
  described.passing = passing_of(*record);
  add_fields(*record, {}, described);
  if (const auto* cxx = llvm::dyn_cast<clang::CXXRecordDecl>(record)) add_class_facts(*cxx, described);
  model_.records.try_emplace(described.name, described);
}

void Extraction::add_fields(const clang::RecordDecl& record, const Field& around, Record& into) {
  const auto& layout = context_.getASTRecordLayout(&record);
  bool is_internal = around.is_internal;
  clang::SourceLocation previous = record.getBraceRange().getBegin();
  for (const auto* field : record.fields()) {
    const FieldMark mark = mark_between(context_, std::exchange(previous, field->getEndLoc()), field->getBeginLoc());
    if (mark != FieldMark::none) is_internal = mark == FieldMark::internal;
    if (field->isUnnamedBitField()) continue;
    Field described{.name = field->getNameAsString(),
                    .offset = around.offset + layout.getFieldOffset(field->getFieldIndex()),
                    .is_bit_field = field->isBitField(),
                    .in_union = around.in_union || record.isUnion(),
                    .access = std::max(around.access, access_of(field->getAccess())),
                    .is_internal = is_internal};
    if (field->isAnonymousStructOrUnion()) {
      add_fields(*field->getType()->getAsRecordDecl(), described, into);
      continue;
    }
    described.type = type_id(field->getType());
    if (field->isBitField()) {
      described.width = field->getBitWidthValue(context_);
    } else if (!field->isZeroSize(context_)) {
      described.width = context_.getTypeSize(field->getType());
    }
    into.fields.push_back(std::move(described));
  }
}

void Extraction::add_class_facts(const clang::CXXRecordDecl& record, Record& into) {
  const auto& layout = context_.getASTRecordLayout(&record);
  into.data_size = record.isEmpty() ? 0 : layout.getNonVirtualSize().getQuantity();
  for (const auto& base : record.bases()) {
    const auto* parent = base.getType()->getAsCXXRecordDecl();
    const auto offset = base.isVirtual() ? layout.getVBaseClassOffset(parent) : layout.getBaseClassOffset(parent);
    into.bases.push_back({type_id(base.getType()), static_cast<std::uint64_t>(offset.getQuantity()), base.isVirtual(),
                          parent->isEmpty(), access_of(base.getAccessSpecifier())});
  }
  if (record.hasNameForLinkage() && record.isExternallyVisible()) {
    llvm::raw_string_ostream out(into.mangled);
    mangler_->mangleCXXRTTIName(context_.getRecordType(&record), out);
    into.mangled.erase(0, std::string_view("_ZTS").size());
  }
  if (const auto* tags = record.getAttr<clang::AbiTagAttr>()) {
    into.abi_tags = join({tags->tags_begin(), tags->tags_end()}, ", ");
  }
  into.is_final = record.isEffectivelyFinal();
  into.constructible = is_constructible(record);
  into.has_inline_constructor = has_inline_constructor(record);
  into.has_inline_copy = has_inline_copy(record);
  into.is_extern_template = record.getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDeclaration;
  if (!record.isDynamicClass()) return;
  into.has_key_function = context_.getCurrentKeyFunction(&record) != nullptr;
  into.vtables = vtables_of(record);
  for (const auto* method : record.methods()) {
    if (method->isVirtual() && method->size_overridden_methods() == 0) {
      into.new_virtuals.push_back(method_name(*method) + signature_text(*method));
    }
  }
}

std::vector<Vtable> Extraction::vtables_of(const clang::CXXRecordDecl& record) {
  const auto& layout = llvm::cast<clang::ItaniumVTableContext>(context_.getVTableContext())->getVTableLayout(&record);
  std::vector<Vtable> tables(layout.getNumVTables());
  for (unsigned i = 0; i < tables.size(); ++i) {
    if (const auto* owner = table_owner(layout, i); owner != nullptr && i > 0) tables[i].base = name_of(*owner);
    for (const auto& component : layout.vtable_components().slice(layout.getVTableOffset(i), layout.getVTableSize(i))) {
      if (!component.isFunctionPointerKind()) continue;
      const auto& method =
          component.isUsedFunctionPointerKind() ? *component.getFunctionDecl() : *component.getUnusedFunctionDecl();
      Slot slot{method_name(method), signature_text(method)};
      const bool deleting = component.getKind() == clang::VTableComponent::CK_DeletingDtorPointer;
      if (component.isDestructorKind()) slot.method += deleting ? "deleting" : "complete";
      if (const auto symbols = symbols_of(method, *mangler_); !symbols.empty()) slot.symbol = symbols[deleting ? 2 : 0];
      tables[i].slots.push_back(std::move(slot));
    }
  }
  return tables;
}

}  // namespace abibot
