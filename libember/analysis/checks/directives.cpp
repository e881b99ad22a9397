// The lexer drops comments, so they are found in the gaps between its tokens.
#include "analysis/checks/directives.h"

#include <algorithm>
#include <iterator>
#include <limits>

#include "support/characters.h"
#include "support/format.h"

namespace ember::analysis {
namespace {

constexpr std::string_view luacheck_label = "luacheck:";
constexpr std::string_view diagnostic_label = "-@diagnostic";
constexpr std::string_view blanks = " \t";

// The size of the long bracket that the text begins with, or else 0.
std::size_t long_bracket_size(std::string_view text) {
  const std::size_t second = text.find_first_not_of('=', 1);
  return text.starts_with('[') && second != text.npos && text[second] == '[' ? second + 1 : 0;
}

std::uint32_t count_line_breaks(std::string_view text) {
  return std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
}

std::string without_notes(std::string_view text) {
  std::string result;
  int depth = 0;
  for (const char character : text) {
    depth += character == '(' ? 1 : 0;
    result += depth == 0 ? character : ' ';
    depth -= character == ')' && depth > 0 ? 1 : 0;
  }
  return result;
}

// What holds at a line, of a map from the lines where it changes.
template <typename Value>
Value value_at(const std::map<std::uint32_t, Value>& changes, std::uint32_t line, Value at_first) {
  const auto after = changes.upper_bound(line);
  return after == changes.begin() ? at_first : std::prev(after)->second;
}

}  // namespace

Directives::Directives(const Configuration& configuration, Findings& findings)
    : configuration_(configuration), findings_(findings), current_(&configuration.settings) {
  const Document& document = findings.document;
  if (document.text().find(luacheck_label) == std::string_view::npos &&
      document.text().find(diagnostic_label) == std::string_view::npos) {
    return;
  }
  const std::vector<const ast::Function*>& functions = document.chunk().functions;
  auto next_function = functions.begin();
  for (const Comment& comment : find_comments(document)) {
    leave_functions_before(comment.span.begin);
    for (; next_function != functions.end() && (*next_function)->span.begin <= comment.span.begin;
         ++next_function) {
      const ast::Function* function = *next_function;
      if (function->span.end > comment.span.begin && function != document.chunk().main) {
        saved_.push_back({current_, function});
      }
    }
    const std::string_view text = characters::trimmed(comment.body);
    if (text.starts_with(luacheck_label)) {
      read_luacheck(comment, text.substr(luacheck_label.size()));
    } else if (text.starts_with(diagnostic_label)) {
      read_diagnostic(comment, text.substr(diagnostic_label.size()));
    }
  }
  leave_functions_before(std::numeric_limits<std::uint32_t>::max());
  for (const Saved& saved : saved_) complain(saved.push, "this `push` has no `pop`");
}

std::vector<Directives::Comment> Directives::find_comments(const Document& document) {
  std::vector<Comment> comments;
  Span previous{0, 0, 1};
  document.for_each_token([&](const Token& token) {
    std::string_view gap = document.text({previous.end, std::max(previous.end, token.span.begin)});
    std::uint32_t line = previous.line;
    const auto skip = [&](std::size_t size) {
      line += count_line_breaks(gap.substr(0, size));
      gap.remove_prefix(std::min(size, gap.size()));
    };
    for (std::size_t dashes = 0; (dashes = gap.find("--")) != gap.npos;) {
      skip(dashes + 2);
      if (const std::size_t size = long_bracket_size(gap)) {
        skip(gap.find(formatted("]{}]", gap.substr(1, size - 2))));
        continue;
      }
      const std::string_view body = gap.substr(0, gap.find_first_of("\r\n"));
      const auto begin = static_cast<std::uint32_t>(body.data() - document.text().data());
      comments.push_back({body,
                          {begin - 2, begin + static_cast<std::uint32_t>(body.size()), line},
                          previous.end > 0 && line == previous.line});
      skip(body.size());
    }
    previous = token.span;
    return true;
  });
  return comments;
}

void Directives::leave_functions_before(std::uint32_t offset) {
  for (std::size_t index = saved_.size(); index-- > 0;) {
    const ast::Function* function = saved_[index].function;
    if (function == nullptr) continue;
    if (function->span.end > offset) return;
    for (; saved_.size() > index + 1; saved_.pop_back()) {
      complain(saved_.back().push, "this `push` has no `pop`");
    }
    from_line_[function->body->end_line + 1] = current_ = saved_.back().settings;
    saved_.pop_back();
  }
}

void Directives::read_luacheck(const Comment& comment, std::string_view text) {
  const std::string plain = without_notes(text);
  text = characters::trimmed(plain);
  const std::uint32_t line = comment.span.line;
  if (text == "pop") {
    if (saved_.empty() || saved_.back().function != nullptr) {
      return complain(comment.span, "this `pop` has no `push`");
    }
    from_line_[line + 1] = current_ = saved_.back().settings;
    return saved_.pop_back();
  }
  const bool pushes = text.substr(0, text.find_first_of(" \t,")) == "push";
  if (pushes) {
    saved_.push_back({current_, nullptr, comment.span});
    text.remove_prefix(std::string_view("push").size());
  }
  Options& options = options_.emplace_back();
  for (const std::string_view option : split(text, ",")) read_option(option, options, comment.span);
  if (comment.follows_code && !pushes) {
    on_line_[line] = &layers_.emplace_back(Settings{&options, &settings_at(line)});
  } else {
    from_line_[line] = current_ = &layers_.emplace_back(Settings{&options, current_});
  }
}

// A name may be several words, as in `no unused args`. The longest that is known is the one.
void Directives::read_option(std::string_view text, Options& options, Span span) {
  const std::vector<std::string_view> all_words = split(text, blanks);
  if (all_words.empty()) return;
  const bool is_on = all_words.front() != "no";
  const std::span words = std::span(all_words).subspan(is_on ? 0 : 1);
  if (words.size() == 1 && words.front() == "ignore") {
    options.ignore.emplace_back("");  // Every code begins with that.
    return;
  }
  std::string problem = "this is not an option";
  std::string name;
  for (std::size_t count = 1; count <= std::min<std::size_t>(words.size(), 3); ++count) {
    name.append(count > 1 ? "_" : "").append(words[count - 1]);
    problem = options.set(name, words.subspan(count), is_on, configuration_.custom_standards);
    if (problem.empty()) return;
    if (name == "std") break;
  }
  complain(span, formatted("'{}': {}", characters::trimmed(text), problem));
}

// Names that Ember lacks are lua-language-server's own business, so nothing here is an error.
void Directives::read_diagnostic(const Comment& comment, std::string_view text) {
  std::vector<std::string_view> names = split(text.substr(0, text.find("--")), " \t:,");
  if (names.empty()) return;
  const std::string_view action = names.front();
  names.erase(names.begin());
  if (names.empty()) names.emplace_back("");
  const std::uint32_t line = comment.span.line;
  for (const std::string_view name : names) {
    if (action == "disable-line") disabled_on_line_.emplace(name, line);
    if (action == "disable-next-line") disabled_on_line_.emplace(name, line + 1);
    if (action == "disable") disabled_from_line_[name][line] = true;
    if (action != "enable") continue;
    for (auto& [other, changes] : disabled_from_line_) {
      if (name.empty() || name == other) changes[line] = false;
    }
  }
}

void Directives::complain(Span span, std::string message) {
  findings_.add(Rule::bad_setting, 21, "", span, std::move(message));
}

const Settings& Directives::settings_at(std::uint32_t line) const {
  const auto own = on_line_.find(line);
  return own != on_line_.end() ? *own->second
                               : *value_at(from_line_, line, &configuration_.settings);
}

bool Directives::is_disabled(std::string_view name, std::uint32_t line) const {
  const auto changes = disabled_from_line_.find(name);
  return disabled_on_line_.contains({name, line}) ||
         (changes != disabled_from_line_.end() && value_at(changes->second, line, false));
}

bool Directives::wants(const Finding& finding) const {
  if (finding.rule == Rule::syntax_error || finding.rule == Rule::bad_setting) return true;
  const std::uint32_t line = finding.diagnostic.location.span.line;
  std::vector<std::string_view> names = split(describe(finding.rule).other_names, " ");
  names.insert(names.end(), {describe(finding.rule).name, ""});
  return std::ranges::none_of(names,
                              [&](std::string_view name) { return is_disabled(name, line); }) &&
         settings_at(line).wants(finding, configuration_.matches);
}

}  // namespace ember::analysis
