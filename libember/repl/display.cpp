// Shows tables by content, in Lua's own syntax, with cycles marked and size capped.
#include "repl/display.h"

#include <algorithm>
#include <vector>

#include "runtime/operations.h"
#include "support/excerpt.h"
#include "support/format.h"
#include "support/text.h"
#include "syntax/lexer.h"

namespace ember {
namespace {

constexpr std::size_t max_depth = 5;
constexpr std::size_t max_entries = 50;  // In one table.
constexpr std::size_t max_values = 400;  // In all.
constexpr std::size_t max_inner_string = 200;
constexpr std::size_t max_outer_string = 10'000;
constexpr std::size_t line_width = 78;

std::string omitted_bytes(std::string_view text, std::size_t shown) {
  return text.size() <= shown ? "" : formatted("... ({} bytes)", grouped_digits(text.size()));
}

class Display {
public:
  explicit Display(Thread& thread) : thread_(thread) {}

  bool is_full() const { return values_shown_ >= max_values; }

  // Values are named by stack slot, which keeps them alive while `__tostring` runs.
  std::string value(std::size_t slot) {
    ++values_shown_;
    const Value shown = thread_.at(slot);
    const bool inside = !open_tables_.empty();
    if (shown.is_string() && inside) {
      const std::string_view text = shown.as_string()->view();
      return quoted_string(text.substr(0, max_inner_string)) +
             omitted_bytes(text, max_inner_string);
    }
    if (shown.is_table() && thread_.state.metamethod(shown, Metamethod::to_string).is_nil()) {
      return table(shown.as_table());
    }
    const std::string_view text = to_string(thread_, shown)->view();
    const std::size_t size = inside ? max_inner_string : max_outer_string;
    return printable(text.substr(0, size)) + omitted_bytes(text, size);
  }

private:
  std::string table(Table* table) {
    if (std::find(open_tables_.begin(), open_tables_.end(), table) != open_tables_.end()) {
      return "<cycle>";
    }
    open_tables_.push_back(table);
    std::vector<std::string> entries;
    Integer position = 0;
    Integer next_index = 1;
    const std::size_t slot = thread_.size();
    thread_.push({});
    thread_.push({});
    while (table->advance(thread_.state, position, thread_.at(slot), thread_.at(slot + 1))) {
      if (entries.size() == max_entries || is_full() || open_tables_.size() > max_depth) {
        const bool in_items = position > 0 && !entries.empty();
        entries.push_back(in_items ? formatted("... ({} items)", grouped_digits(table->length))
                                   : "...");
        break;
      }
      const Value key = thread_.at(slot);
      const bool in_sequence = key.is_integer() && key.as_integer() == next_index;
      if (in_sequence) ++next_index;
      const std::string label = in_sequence ? "" : key_label(slot);
      entries.push_back(label + value(slot + 1));
    }
    thread_.set_size(slot);
    open_tables_.pop_back();
    return braced(entries, static_cast<std::size_t>(next_index) >= entries.size());
  }

  std::string key_label(std::size_t slot) {
    const Value key = thread_.at(slot);
    if (key.is_string() && key.as_string()->is_short() && is_name(key.as_string()->view())) {
      return formatted("{} = ", key.as_string()->view());
    }
    return formatted("[{}] = ", value(slot));
  }

  // On one line if they fit; otherwise a field to a line, or as many items as each line holds.
  std::string braced(const std::vector<std::string>& entries, bool is_sequence) const {
    const std::string indent(2 * open_tables_.size(), ' ');
    std::string text;
    for (const std::string& entry : entries)
      append_formatted(text, "{}{}", text.empty() ? "" : ", ", entry);
    if (indent.size() + text.size() + 2 <= line_width && text.find('\n') == std::string::npos) {
      return formatted("{{{}}}", text);
    }
    text = "{";
    std::size_t column = line_width;
    for (const std::string& entry : entries) {
      if (!is_sequence || column + entry.size() + 2 > line_width) {
        append_formatted(text, "\n{} ", indent);
        column = indent.size() + 1;
      }
      append_formatted(text, " {},", entry);
      column += entry.size() + 2;
    }
    return formatted("{}\n{}}}", text, indent);
  }

  Thread& thread_;
  std::vector<const Table*> open_tables_;
  std::size_t values_shown_ = 0;
};

}  // namespace

std::string display_values(Thread& thread, std::size_t first_slot) {
  Display display(thread);
  std::string text;
  const std::size_t end = thread.size();
  for (std::size_t slot = first_slot; slot < end; ++slot) {
    if (slot > first_slot) text += '\t';
    if (display.is_full())
      return formatted("{}... ({} values)", text, grouped_digits(end - first_slot));
    text += display.value(slot);
  }
  return text;
}

}  // namespace ember
