#include "tests/recipe/script_generator.hpp"

namespace abibot {

FileTree ScriptGenerator::files() {
  may_run_scripts_ = false;
  FileTree tree = {{"list.txt", "torch==2.9.1\n# note\nkernels[cu13]>=0.3\n\nnumpy<2\n"},
                   {"sub/v.env", "B=" + pick({"7", "'x y'"}) + "\n"}};
  tree["inner.sh"] = "C=${1:-none}\n" + part('s') + "\n" + part('s') + "\n";
  may_run_scripts_ = true;
  return tree;
}

std::string ScriptGenerator::script() {
  std::string text = "export N=3; L=(p 'q r')\n";
  for (int i = 0; i < 8; ++i) text += part('s') + "\n";
  return text + part('p');
}

std::string ScriptGenerator::plain_value() {
  return pick({"12.8.1", "13.0", "cu130", "a b", "x86_64", "v1.2-rc3", "lib/sub/a.txt", "Acme_Core", "7", ""});
}

std::string ScriptGenerator::pick(std::initializer_list<const char*> patterns) {
  const std::string pattern = patterns.begin()[random_() % patterns.size()];
  std::string text;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    text += pattern[i] != '%' ? pattern.substr(i, 1) : pattern[++i] == '%' ? "%" : part(pattern[i]);
  }
  return text;
}

std::string ScriptGenerator::part(char kind) {
  switch (kind) {
    case 'v':
      return pick({"A", "B", "C", "A", "B", "UNSET"});
    case 'V':
      return pick({"A", "B", "C"});
    case 'l':
      return "'" + plain_value() + "'";
    case 'n':
      return pick({"0", "1", "2", "3", "12", "$N", "${#%v}", "${#L[@]}", "$#"});
    case 'e':  // An expansion.
      return pick({"$%v",
                   "${%v}",
                   "${%v:-d}",
                   "${%v-d}",
                   "${%v:+p}",
                   "${%v%%.*}",
                   "${%v%%%%.*}",
                   "${%v#*.}",
                   "${%v##*/}",
                   "${%v/./}",
                   "${%v//./-}",
                   "${%v/#v/}",
                   "${%v//[0-9]/n}",
                   "${%v:1:3}",
                   "${%v: -2}",
                   "${%v^^}",
                   "${%v,,}",
                   "${%v:-$%v}",
                   "$((%n * 2 + %n))",
                   "$((%n > %n ? 4 : 5 %% 3))",
                   "$(echo \"$%v\" | %f)",
                   "$(echo \"$%v\" | %f | %f)",
                   "$(cat list.txt | %f)",
                   "`echo $%v`",
                   "$(basename \"x/$%v.y\" .y)",
                   "$(dirname \"x/y$%v\")",
                   "$(printf '%%s-%%s' \"$%v\" %l)",
                   "${L[1]}",
                   "${L[*]}",
                   "$1",
                   "$*"});
    case 'f':  // A filter.
      return pick({"cut -d. -f1,2",
                   "cut -d. -f2-",
                   "cut -d ' ' -f1",
                   "cut -c1-3",
                   "tr -d .",
                   "tr . -",
                   "tr '[:upper:]' '[:lower:]'",
                   "tr a-c x-z",
                   "sed 's/\\.//g'",
                   "sed -E 's/([0-9]+)\\.([0-9]+).*/\\2_\\1/'",
                   "sed -e 's|^|<&|' -e '/#/d'",
                   "sed -n '/=/p'",
                   "sed '2,3d;s/x*/-/g'",
                   "grep -v '^#'",
                   "grep -oE '[0-9]+'",
                   "grep -iF a",
                   "head -n1",
                   "head -2",
                   "tail -n +2",
                   "tail -1",
                   "sort -u",
                   "xargs",
                   "awk -F. '{print $1\"x\"$2}'",
                   "awk '{print $NF}'"});
    case 'w':  // A word.
      return pick({"%e", "\"%e\"", "\"%e\"", "a%e-z", "\"%e %e\"", "%l", "%l%e", "\\$x", "\"\\\"$%v\\\"\"", "\"$@\"",
                   "\"${L[@]}\"", "x{1,2}y", "*.txt"});
    case 't':  // A test.
      return pick({"[ \"%e\" = %l ]", "[ -n \"%e\" ]", "test -z \"$%v\"", "[ %n -ge %n ]",
                   "[ %n -lt %n -o -z \"$%v\" ]", "[[ $%v == 1* ]]", "[[ $%v != \"1*\" && %n -ne %n ]]",
                   "[[ $%v =~ ^[0-9]+\\.[0-9] ]]", "(( %n > %n ))", "[ -f list.txt ]", "[ -d sub ]",
                   "[ ! -e sub/none ]", "echo \"$%v\" | grep -q 1", "! [ \"$%v\" ]", "true", "false"});
    case 'p':
      return output_ == Output::any_words ? pick({"pip %w %w"})
                                          : pick({"{ P=\"%e\"; pip install \"x${P//[^a-z0-9]/}\"; }"});
    default:
      return statement();
  }
}

std::string ScriptGenerator::statement() {
  ++depth_;
  std::string text;
  if (may_run_scripts_ && random_() % 12 == 0) {
    text = pick({"bash inner.sh %l", ". ./inner.sh %l", "%V=%l bash ./inner.sh"});
  } else if (depth_ > 2 || random_() % 2 == 0) {
    text = pick({"%p", "%p", "%p", "%V=%l", "%V=\"%e\"", "export %V=%l", "%V+=%l", "unset %V", ": \"${%V:=d}\"",
                 "N=$((N + 1))", "L+=(%w)", "set -- %l %l", "shift", ". sub/v.env", "IFS=. read -r A B <<< \"$%v\"",
                 "{ echo \"%e\" > out; echo more >> out; cp out copy; C=$(cat copy); }",
                 "{ cp list.txt edited; sed -i 's/==.*//' edited; mv edited sub/; B=$(head -n1 sub/edited); }",
                 "{ cat <<EOF > doc\n%e and \\$A\nEOF\nA=$(cat doc); }"});
  } else {
    text =
        pick({"if %t; then %s; fi", "if %t; then %s; elif %t; then %s; else %s; fi", "{ %t && %s || %s; }",
              "{ %t || %s; }", "case \"$%v\" in 1[23].*|cu*) %s ;; \"\") %s ;; *) %s ;; esac",
              "for %V in %w %l; do %s; done", "for i in 1 2 3; do %t && continue; %s; %t && break; done",
              "for ((k = 0; k < 2; k++)); do A=$k; %p; done", "while read -r B; do %p; done < list.txt", "( %s; %s )",
              "{ ( %s; exit 1; %s ) || %p; }", "{ f() { local A=%l; %p; %t && return 1; %p; }; f %w || %p; }",
              "{ while [ $# -gt 0 ]; do A=$1; %p; shift; done; }", "{ cd sub; A=$(basename \"$PWD\"); cd ..; }",
              "eval 'B=$%v'"});
  }
  --depth_;
  return text;
}

}  // namespace abibot
