// What people write by mistake: the spellings of other languages, and characters that only look
// like Lua's. hints.cpp says when each applies.
#pragma once

#include <array>
#include <string_view>

namespace ember {

struct Habit {
  std::string_view written;
  std::string_view replacement;  // Empty where no one edit is right.
  std::string_view help;
};

// Longer spellings come before their prefixes.
inline constexpr std::array operator_habits = {
    Habit{"!==", "~=", "Lua writes \"not equal\" as `~=`"},
    Habit{"!=", "~=", "Lua writes \"not equal\" as `~=`"},
    Habit{"<>", "~=", "Lua writes \"not equal\" as `~=`"},
    Habit{"===", "==", "Lua compares with `==`, which never converts its operands"},
    Habit{"&&", "and", "Lua writes `&&` as `and`"},
    Habit{"||", "or", "Lua writes `||` as `or`"},
    Habit{"!", "not", "Lua writes `!` as `not`"},
    Habit{"**", "^", "Lua writes a power with `^`"},
    Habit{"=<", "<=", "\"at most\" is written `<=`"},
    Habit{"=>", "", "\"at least\" is written `>=`, and a function is `function(x) return x end`"},
    Habit{"->", "", "a field is `object.name`, and a method call is `object:name()`"},
    Habit{":=", "", "declare a variable with `local name = value`"},
    Habit{"++", "", "Lua has no `++`: write `x = x + 1`"},
    Habit{"/*", "", "a long comment is written `--[[ ... ]]`"},
    Habit{"?", "", "Lua has no `?` operator: write `condition and a or b`, or use `if`"},
    Habit{"`", "", "strings are quoted with \", ' or [[ ... ]]"},
};

// Words that other languages begin a statement with.
inline constexpr std::array word_habits = {
    Habit{"elif", "elseif", "Lua writes `elif` as `elseif`"},
    Habit{"elsif", "elseif", "Lua writes `elsif` as `elseif`"},
    Habit{"var", "local", "declare a variable with `local`"},
    Habit{"let", "local", "declare a variable with `local`"},
    Habit{"const", "", "declare a constant with `local name <const> = value`"},
    Habit{"def", "", "define a function with `function name() ... end`"},
    Habit{"fn", "", "define a function with `function name() ... end`"},
    Habit{"func", "", "define a function with `function name() ... end`"},
    Habit{"continue", "", "Lua has no `continue`: `goto` a label at the end of the loop's body"},
    Habit{"endif", "end", "every block closes with `end`"},
    Habit{"import", "", "load a module with `local name = require \"name\"`"},
    Habit{"print", "", "a call needs parentheses: `print(value)`"},
};

// `help` holds the character's name.
inline constexpr std::array look_alikes = {
    Habit{"\u201C", "\"", "a curly quote (U+201C)"},
    Habit{"\u201D", "\"", "a curly quote (U+201D)"},
    Habit{"\u2018", "'", "a curly quote (U+2018)"},
    Habit{"\u2019", "'", "a curly quote (U+2019)"},
    Habit{"\u00A0", " ", "a no-break space (U+00A0)"},
    Habit{"\u202F", " ", "a narrow no-break space (U+202F)"},
    Habit{"\u3000", " ", "an ideographic space (U+3000)"},
    Habit{"\u200B", "", "a zero-width space (U+200B)"},
    Habit{"\uFEFF", "", "a byte order mark (U+FEFF)"},
    Habit{"\u2013", "-", "an en dash (U+2013)"},
    Habit{"\u2014", "--", "an em dash (U+2014)"},
    Habit{"\u2212", "-", "a minus sign (U+2212)"},
    Habit{"\u00D7", "*", "a multiplication sign (U+00D7)"},
    Habit{"\u2026", "...", "an ellipsis (U+2026)"},
    Habit{"\u2260", "~=", "a not-equal sign (U+2260)"},
    Habit{"\uFF08", "(", "a full-width parenthesis (U+FF08)"},
    Habit{"\uFF09", ")", "a full-width parenthesis (U+FF09)"},
    Habit{"\uFF0C", ",", "a full-width comma (U+FF0C)"},
};

}  // namespace ember
