// Help for syntax errors. A fix is offered only where it cannot be wrong.
#include "syntax/hints.h"

#include <algorithm>
#include <string>

#include "support/characters.h"
#include "support/format.h"
#include "support/text.h"
#include "syntax/habits.h"

namespace ember {
namespace {

using characters::trimmed;

constexpr std::size_t absent = std::string_view::npos;

// Looks back a bounded way, so that one enormous line costs no more than a short one.
std::size_t line_start(std::string_view text, std::size_t offset) {
  const std::size_t earliest = offset - std::min<std::size_t>(offset, 256);
  return earliest + (text.substr(earliest, offset - earliest).find_last_of("\r\n") + 1);
}

// A name, a dotted name or a number: it has no side effects and needs no parentheses.
bool is_plain(std::string_view text) {
  return !text.empty() && text.find("..") == absent &&
         std::all_of(text.begin(), text.end(),
                     [](char c) { return characters::continues_name(c) || c == '.'; });
}

class Hints {
public:
  Hints(Diagnostic& diagnostic, const ErrorSite& site, std::string_view text)
      : diagnostic_(diagnostic), site_(site), text_(text), here_(site.token.span) {}

  void add() {
    if (stray_character() || compound_assignment() || foreign_operator() || foreign_comment() ||
        foreign_word()) {
      return;
    }
    diagnostic_.help = from_expectation();
  }

private:
  bool at(TokenKind kind) const { return site_.token.kind == kind; }
  bool expects(TokenKind kind) const { return site_.expected.token == kind; }
  bool starts_line() const { return here_.line > site_.previous.line; }
  std::string_view between(std::size_t begin, std::size_t end) const {
    return begin <= end ? text_.substr(begin, end - begin) : "";
  }
  std::string_view rest_of_line(std::size_t begin) const {
    return between(begin, std::min(text_.find_first_of("\r\n", begin), text_.size()));
  }
  static Span span_of(Span first, std::size_t size) {
    return {first.begin, static_cast<std::uint32_t>(first.begin + size), first.line};
  }
  bool help(std::string_view text) {
    diagnostic_.help = text;
    return true;
  }

  // Keeps a word apart from its neighbours: `a&&b` becomes `a and b`.
  void replace(Span span, std::string_view replacement) {
    std::string text(replacement);
    if (!text.empty() && characters::starts_name(text.front())) {
      if (span.begin > 0 && characters::continues_name(text_[span.begin - 1]))
        text.insert(text.begin(), ' ');
      if (span.end < text_.size() && !characters::is_space(text_[span.end])) text += ' ';
    }
    diagnostic_.fix = Fix{span, text};
  }

  bool stray_character() {
    if (!at(TokenKind::stray) || site_.token.text.empty()) return false;
    const std::string_view character = site_.token.text;
    for (const Habit& habit : look_alikes) {
      if (character != habit.written) continue;
      replace(here_, habit.replacement);
      if (habit.replacement == "\"" || habit.replacement == "'") straighten_both_quotes();
      if (habit.replacement.empty()) return help(formatted("this is {}; remove it", habit.help));
      if (habit.replacement == " ")
        return help(formatted("this is {}; use a plain space", habit.help));
      return help(formatted("this is {}; use `{}`", habit.help, habit.replacement));
    }
    if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) {
      return help("this file is saved as UTF-16; save it as UTF-8");
    }
    if (const Character decoded = first_character(character); decoded.size > 1) {
      return help(formatted("this is U+{:04X}; outside strings and comments, Lua is ASCII",
                            std::uint32_t{decoded.code}));
    }
    const auto first = static_cast<unsigned char>(character.front());
    if (first >= ' ' && first <= '~') return false;
    return help(
        formatted("this is the byte 0x{:02X}, which can stand only in a string or comment", first));
  }

  // The two quotes of a pair differ only in their last byte, by one.
  void straighten_both_quotes() {
    std::string closing(site_.token.text);
    closing.back() = static_cast<char>(closing.back() | 1);
    const std::string quote = diagnostic_.fix->replacement;
    const std::string_view rest = rest_of_line(here_.end);
    const std::size_t length = rest.find(closing);
    if (length == absent || length > rest.find(quote)) return;
    diagnostic_.fix = Fix{span_of(here_, 2 * closing.size() + length),
                          formatted("{0}{1}{0}", quote, rest.substr(0, length))};
  }

  bool compound_assignment() {
    const std::string_view symbol = between(here_.begin, here_.end);
    const bool is_operator = at(TokenKind::concat) || (site_.token.kind >= TokenKind::plus &&
                                                       site_.token.kind <= TokenKind::shift_right);
    if (!site_.expected.statement || !is_operator || !text_.substr(here_.end).starts_with('=')) {
      return false;
    }
    diagnostic_.location.span = span_of(here_, symbol.size() + 1);
    std::string_view target = between(site_.statement_start.begin, site_.previous.end);
    std::string_view value = rest_of_line(here_.end + 1);
    value = value.substr(0, std::min(value.find("--"), value.find(" end")));
    value = trimmed(value.substr(0, value.find_last_not_of(" \t;") + 1));
    if (is_plain(target) && is_plain(value) && !continues_on_next_line()) {
      replace(diagnostic_.location.span, formatted("= {} {}", target, symbol));
    }
    if (!is_plain(target)) target = "x";
    return help(formatted("Lua has no `{0}=`: write `{1} = {1} {0} {2}`", symbol, target,
                          is_plain(value) ? value : "(...)"));
  }

  bool continues_on_next_line() const {
    const std::size_t next =
        text_.find_first_not_of(" \t\r\n", here_.end + rest_of_line(here_.end).size());
    if (next == absent) return false;
    const std::string_view rest = text_.substr(next);
    return !characters::starts_name(rest.front()) || rest.starts_with("and ") ||
           rest.starts_with("or ");
  }

  // The parser may have taken the first half of it as an operator of Lua's.
  bool foreign_operator() {
    const bool touches =
        site_.previous.end == here_.begin && site_.previous_kind >= TokenKind::plus;
    for (const Span start : {touches ? site_.previous : here_, here_}) {
      for (const Habit& habit : operator_habits) {
        const Span span = span_of(start, habit.written.size());
        if (span.end <= here_.begin || !text_.substr(span.begin).starts_with(habit.written))
          continue;
        diagnostic_.location.span = span;
        // A `!` after an operand is no negation.
        if (!habit.replacement.empty() && (habit.written != "!" || site_.expected.expression)) {
          replace(span, habit.replacement);
        }
        return help(habit.help);
      }
    }
    return false;
  }

  bool foreign_comment() {
    const bool starts_statement = here_.begin == site_.statement_start.begin;
    if (starts_statement && (at(TokenKind::double_slash) || at(TokenKind::hash))) {
      if (at(TokenKind::double_slash) || text_.substr(here_.end).starts_with(' ')) {
        replace(here_, "--");
      }
      return help("comments begin with `--`");
    }
    // After a value, `//` divides, and the error comes a word or two later.
    const std::string_view line = between(line_start(text_, site_.previous.begin), here_.begin);
    const bool follows_slashes = trimmed(line).starts_with("//") || line.find(" // ") != absent;
    return follows_slashes && (site_.expected.statement || at(TokenKind::name)) &&
           help("`//` divides; comments begin with `--`");
  }

  bool foreign_word() {
    // After a `return`, the parser stops at the word itself.
    const bool stands_alone = site_.expected.statement && site_.previous == site_.statement_start;
    const Span word = stands_alone ? site_.previous : here_;
    for (const Habit& habit : word_habits) {
      const bool follows_return = expects(TokenKind::end) && habit.replacement == "elseif";
      if (!(stands_alone || follows_return) || between(word.begin, word.end) != habit.written)
        continue;
      if (!habit.replacement.empty()) replace(word, habit.replacement);
      return help(habit.help);
    }
    return false;
  }

  std::string from_expectation() {
    using enum TokenKind;
    const bool after_condition = expects(then) || expects(do_);
    const Span after_previous{site_.previous.end, site_.previous.end, site_.previous.line};
    if (at(assign) && (after_condition || expects(close_paren))) {
      if (after_condition) replace(here_, "==");
      return "`=` assigns; compare with `==`";
    }
    if (after_condition) {
      const std::string_view word = spelling(site_.expected.token);
      if (at(then) || at(do_) || at(colon)) {
        replace(here_, word);
      } else if (starts_line() || at(return_) || at(break_)) {
        diagnostic_.fix = Fix{after_previous, formatted(" {}", word)};
      }
      return formatted("the block begins with `{}` and closes with `end`", word);
    }
    if (expects(name) && is_keyword(site_.token.kind) && !starts_line()) {
      return formatted("`{}` is a keyword, so it cannot be a name", spelling(site_.token.kind));
    }
    if (site_.expected.arguments) return "`:` calls a method; use `.` to read a field";
    if (expects(close_brace) && (at(name) || at(string) || at(integer) || at(open_brace))) {
      return "if the table goes on, put a `,` between its items";
    }
    if (expects(close_paren) && !starts_line() && (at(name) || at(string) || at(integer))) {
      return "separate arguments with `,`, and join strings with `..`";
    }
    if (site_.expected.expression && at(open_bracket)) return "a list is written `{1, 2, 3}`";
    if (site_.expected.expression && at(open_brace)) {
      return "blocks have no braces: they close with `end`";
    }
    if (site_.expected.statement && at(equal)) return "`==` compares; assign with `=`";
    if (site_.expected.statement) return "a statement must be a call or an assignment";
    if (expects(end_of_input) && at(end)) return "there is no open block for this `end` to close";
    const bool closes = at(end) || at(else_) || at(elseif) || at(until) || at(end_of_input);
    if ((expects(end) || expects(until) || expects(end_of_input)) && !closes) {
      return "`return` must be the last statement of its block";
    }
    return "";
  }

  Diagnostic& diagnostic_;
  const ErrorSite& site_;
  std::string_view text_;
  Span here_;
};

// The spans of a token stream that was written by hand may lie anywhere.
bool lies_in(const Source& source, Span span) {
  return source.text && span.begin <= span.end && span.end <= source.text->size();
}

}  // namespace

void add_hints(Diagnostic& diagnostic, const ErrorSite& site) {
  const Source& source = *diagnostic.location.source;
  if (lies_in(source, site.token.span) && lies_in(source, site.previous) &&
      lies_in(source, site.statement_start)) {
    Hints(diagnostic, site, *source.text).add();
  }
}

void point_at_missing_end(Diagnostic& diagnostic, Span opener,
                          std::span<const ClosedBlock> blocks) {
  const SourcePointer& source = diagnostic.location.source;
  const auto inner = std::partition_point(blocks.begin(), blocks.end(), [&](const auto& block) {
    return block.closer.begin < opener.begin;
  });
  for (const ClosedBlock& block : std::span(inner, blocks.end())) {
    if (!lies_in(*source, block.opener) || !lies_in(*source, block.closer)) return;
    const std::string_view text = *source->text;
    if (trimmed(text.substr(0, block.opener.begin)).ends_with("else") &&
        block.kind == TokenKind::if_) {
      diagnostic.notes.push_back({"`else if` opens a block of its own", {source, block.opener}});
      diagnostic.help = "write `elseif` as one word";
      return;
    }
    if (indentation(text, block.closer.begin) < indentation(text, block.opener.begin)) {
      diagnostic.notes.push_back(
          {formatted("the indentation suggests that this `{}` lacks its `end`",
                     spelling(block.kind)),
           {source, block.opener}});
      return;
    }
  }
}

std::size_t indentation(std::string_view text, std::size_t offset) {
  const std::size_t start = line_start(text, offset);
  return std::min(text.find_first_not_of(" \t", start), offset) - start;
}

}  // namespace ember
