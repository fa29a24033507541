// Prints what GitHub's own library makes of each of expressions.json, given contexts.json.
import { readFileSync } from "node:fs";

const library = `${process.env.ABIBOT_NODE_MODULES}/@actions/expressions/dist/index.js`;
const { Evaluator, Lexer, Parser, data } = await import(library);
const contexts = JSON.parse(readFileSync("contexts.json", "utf8"), data.reviver);
const results = JSON.parse(readFileSync("expressions.json", "utf8")).map((text) => {
  const tree = new Parser(new Lexer(text).lex().tokens, ["matrix"], []).parse();
  return new Evaluator(tree, contexts).evaluate().coerceString();
});
console.log(JSON.stringify(results));
