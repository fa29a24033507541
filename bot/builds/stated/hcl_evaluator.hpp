#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "bot/builds/stated/hcl.hpp"

namespace abibot::stated {

/// Works out the expressions of a bake definition. What it cannot, such as `timestamp()`, is unknown.
class HclEvaluator {
 public:
  /// The files must outlive the evaluator. Later files override the variables of earlier ones.
  HclEvaluator(const std::vector<HclBlock>& files, Value environment);

  /// `locals` is a map of the names that a matrix binds. Throws Error, of the kind `limit` after too much work.
  Value evaluate(const HclExpression& expression, const Value& locals);

  /// Gives the attributes of `target.NAME`.
  std::function<Value(const std::string& name)> target;

 private:
  Value dispatch(const HclExpression& expression, const Value& locals);
  Value variable(const std::string& name);
  Value member(const HclExpression& expression, const Value& locals);
  Value call(const HclExpression& expression, const Value& locals);
  Value loop(const HclExpression& expression, const Value& locals);

  Value environment_;
  std::map<std::string, const HclBlock*> variables_;
  std::map<std::string, const HclBlock*> functions_;
  std::map<std::string, const HclExpression*> attributes_;
  std::map<std::string, Value> values_;
  std::size_t work_ = 0;
  int depth_ = 0;
};

/// One of bake's built-in functions.
Value call_hcl_function(std::string_view name, const std::vector<Value>& arguments);

}  // namespace abibot::stated
