#include "bot/builds/stated/hcl_evaluator.hpp"

#include <algorithm>
#include <cmath>

#include "abibot/error.hpp"
#include "analyzers/base/text/text.hpp"

namespace abibot::stated {
namespace {

constexpr std::size_t kMostHclWork = 2'000'000;
constexpr int kDeepestHclCall = 200;

Value operate(const std::string& sign, const Value& a, const Value& b) {
  if (sign == "&&" && (a.str() == "false" || b.str() == "false")) return Value::flag(false);
  if (sign == "||" && (a.str() == "true" || b.str() == "true")) return Value::flag(true);
  if (a.has_unknown() || b.has_unknown()) return Value::unknown("expression");
  if (sign == "&&" || sign == "||") return Value::flag(sign == "&&");
  if (sign == "==" || sign == "!=") return Value::flag(same_value(a, b) == (sign == "=="));
  const auto x = parse_number(a.str());
  const auto y = parse_number(b.str());
  if (!x || !y) throw Error(code(sign) + " needs two numbers");
  if (sign[0] == '<' || sign[0] == '>')
    return Value::flag((sign.size() == 2 && *x == *y) || (sign[0] == '<' ? *x < *y : *x > *y));
  if (sign == "+" || sign == "-") return Value::number(sign == "+" ? *x + *y : *x - *y);
  return Value::number(sign == "*" ? *x * *y : sign == "/" ? *x / *y : std::fmod(*x, *y));
}

}  // namespace

HclEvaluator::HclEvaluator(const std::vector<HclBlock>& files, Value environment)
    : environment_(std::move(environment)) {
  for (const HclBlock& file : files) {
    for (const HclAttribute& attribute : file.attributes) attributes_[attribute.name] = &attribute.value;
    for (const HclBlock& block : file.blocks) {
      if (block.type == "variable") variables_[block.label] = &block;
      if (block.type == "function") functions_[block.label] = &block;
    }
  }
}

Value HclEvaluator::evaluate(const HclExpression& expression, const Value& locals) {
  if (++depth_ > kDeepestHclCall)
    throw Error("its definitions refer to each other too deeply, or in a circle", Error::Kind::limit);
  Value value = dispatch(expression, locals);
  --depth_;
  work_ += weight_of(value);
  if (work_ > kMostHclWork) throw Error("its expressions expand to too many values", Error::Kind::limit);
  return value;
}

Value HclEvaluator::dispatch(const HclExpression& expression, const Value& locals) {
  const std::vector<HclExpression>& operands = expression.operands;
  const auto operand = [&](std::size_t index) { return evaluate(operands[index], locals); };
  Value result;
  switch (expression.kind) {
    case HclExpression::Kind::literal:
      return expression.value;
    case HclExpression::Kind::variable: {
      const Value* local = locals.find(expression.name);
      return local != nullptr ? *local : variable(expression.name);
    }
    case HclExpression::Kind::text:
      // A template that is one interpolation keeps the kind of its value.
      if (operands.size() == 2 && operands[0].value.str().empty()) return operand(1);
      result.kind = Value::Kind::text;
      for (std::size_t i = 0; i < operands.size(); ++i) append_within_limit(result.text, operand(i).text);
      return result;
    case HclExpression::Kind::list:
      result.kind = Value::Kind::list;
      for (std::size_t i = 0; i < operands.size(); ++i) result.items.push_back(operand(i));
      return result;
    case HclExpression::Kind::object:
      result.kind = Value::Kind::map;
      for (std::size_t i = 0; i < operands.size(); i += 2) result.set(operand(i).str(), operand(i + 1));
      work_ += operands.size() * operands.size() / 64;
      return result;
    case HclExpression::Kind::member:
      return member(expression, locals);
    case HclExpression::Kind::call:
      return call(expression, locals);
    case HclExpression::Kind::loop:
      return loop(expression, locals);
    case HclExpression::Kind::operation:
      result = operand(0);
      if (operands.size() == 2) return operate(expression.name, result, operand(1));
      return expression.name == "!" && !result.has_unknown() ? Value::flag(result.str() != "true") : result;
    case HclExpression::Kind::choice:
      result = operand(0);
      return result.has_unknown() ? result : operand(result.str() == "true" ? 1 : 2);
  }
  return result;
}

Value HclEvaluator::variable(const std::string& name) {
  if (const auto known = values_.find(name); known != values_.end()) return known->second;
  const auto declared = variables_.find(name);
  const auto assigned = attributes_.find(name);
  if (declared == variables_.end() && assigned == attributes_.end()) return Value::unknown(name);
  const HclExpression* written = assigned != attributes_.end() ? assigned->second : declared->second->find("default");
  Value value = written != nullptr ? evaluate(*written, {}) : Value::of("");
  if (Value given = declared != variables_.end() ? environment_[name] : Value()) {
    if (value.is_list()) {
      value.items.clear();
      for (PlacedText& piece : pieces_of(given.text, ",")) value.items.push_back(Value::of(std::move(piece)));
    } else {
      const bool typed =
          (value.kind == Value::Kind::boolean || value.kind == Value::Kind::number) && !given.has_unknown();
      if (typed && value.kind == Value::Kind::boolean)
        given = Value::flag(lower(given.str()) == "true" || given.str() == "1");
      value = {.kind = typed ? value.kind : Value::Kind::text, .text = given.text};
    }
  }
  return values_[name] = value;
}

Value HclEvaluator::member(const HclExpression& expression, const Value& locals) {
  const HclExpression& written = expression.operands[0];
  Value key = evaluate(expression.operands[1], locals);
  if (key.has_unknown()) return key;
  if (written.kind == HclExpression::Kind::variable && written.name == "target" && !locals["target"])
    return target(key.str());
  Value owner = evaluate(written, locals);
  if (owner.has_unknown()) return owner;
  const auto index = parse_unsigned(key.str());
  return owner.is_list() && index && *index < owner.items.size() ? owner.items[*index] : owner[key.str()];
}

Value HclEvaluator::call(const HclExpression& expression, const Value& locals) {
  std::vector<Value> arguments;
  for (const HclExpression& operand : expression.operands) {
    Value value = evaluate(operand, locals);
    if (expression.spread && &operand == &expression.operands.back() && value.is_list()) {
      std::ranges::move(value.items, std::back_inserter(arguments));
    } else {
      arguments.push_back(std::move(value));
    }
  }
  const auto defined = functions_.find(expression.name);
  if (defined == functions_.end()) return call_hcl_function(expression.name, arguments);
  const HclExpression* parameters = defined->second->find("params");
  const HclExpression* result = defined->second->find("result");
  if (parameters == nullptr || result == nullptr || parameters->operands.size() > arguments.size()) {
    throw Error("the call of " + code(expression.name) + " does not fit its `params` and `result`");
  }
  Value bound = Value::map();
  auto next = arguments.begin();
  for (const HclExpression& name : parameters->operands) {
    bound.set(name.kind == HclExpression::Kind::variable ? name.name : evaluate(name, {}).str(), *next++);
  }
  if (const HclExpression* rest = defined->second->find("variadic_param"))
    bound.set(rest->name, Value::list({next, arguments.end()}));
  return evaluate(*result, bound);
}

Value HclEvaluator::loop(const HclExpression& expression, const Value& locals) {
  Value source = evaluate(expression.operands[0], locals);
  if (source.has_unknown()) return source;
  if (source.is_map()) std::ranges::sort(source.items, {}, &Value::key);
  Value result = expression.operands.size() == 4 ? Value::map() : Value::list();
  Value bound = locals;
  for (std::size_t i = 0; i < source.items.size(); ++i) {
    bound.set(expression.key_name,
              source.is_map() ? Value::of(source.items[i].key) : Value::number(static_cast<double>(i)));
    bound.set(expression.name, source.items[i]);
    if (evaluate(expression.operands[1], bound).str() == "false") continue;
    Value item = evaluate(expression.operands[2], bound);
    if (result.is_map()) {
      result.set(evaluate(expression.operands[3], bound).str(), std::move(item));
    } else {
      result.items.push_back(std::move(item));
    }
  }
  return result;
}

}  // namespace abibot::stated
