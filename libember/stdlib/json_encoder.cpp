// Lua values to JSON text. Tables are read raw, so no script code runs.
#define FMT_HEADER_ONLY  // As in support/format.cpp.
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "stdlib/json.h"
#include "stdlib/json_nulls.h"
#include "stdlib/json_text.h"
#include "stdlib/string_builder.h"
#include "support/characters.h"
#include "support/format.h"
#include "support/numeral.h"
#include "support/text.h"

namespace ember {
namespace {

// How a string spells one byte.
struct Spelling {
  std::array<char, 7> text;
  std::uint8_t length;
};

constexpr auto spellings = [] {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::array<Spelling, 256> table{};
  for (int byte = 0; byte < 256; ++byte) {
    table[byte] = byte < ' '
                      ? Spelling{{'\\', 'u', '0', '0', digits[byte / 16], digits[byte % 16]}, 6}
                      : Spelling{{static_cast<char>(byte)}, 1};
  }
  for (const char letter : std::string_view("bfnrt\\\"")) {
    table[*characters::simple_escape(letter)] = {{'\\', letter}, 2};
  }
  return table;
}();

// Every byte stores a whole Spelling, and the next overwrites the excess, so nothing branches.
char* spell(char* out, std::string_view bytes) {
  for (const unsigned char byte : bytes) {
    std::memcpy(out, &spellings[byte], sizeof(Spelling));
    out += spellings[byte].length;
  }
  return out;
}

void append_escaped(StringBuilder& text, std::string_view bytes) {
  constexpr std::size_t word_size = sizeof(std::uint64_t);
  constexpr std::size_t batch_size = 4 * word_size;
  while (!bytes.empty()) {
    std::string_view batch = bytes.substr(0, batch_size);
    bytes.remove_prefix(batch.size());
    char* const begin = text.reserve(batch.size() * sizeof(Spelling));
    char* out = begin;
    for (; batch.size() >= word_size; batch.remove_prefix(word_size)) {
      const std::string_view word = batch.substr(0, word_size);
      const bool is_plain = flag_escaped_bytes(read_word<std::uint64_t>(&word[0])) == 0;
      out = is_plain ? copy_bytes(out, word) : spell(out, word);
    }
    text.advance(static_cast<std::size_t>(spell(out, batch) - begin));
  }
}

// The fewest digits that read back as the number. A whole one ends in ".0", so that it stays a
// float.
void append_float(StringBuilder& text, double number) {
  char* const begin = text.reserve(sizeof(NumeralBuffer));
  const char* const end = fmt::format_to(begin, FMT_COMPILE("{}"), number);
  text.advance(end - begin);
  if (std::none_of<const char*>(begin, end, [](char byte) { return byte == '.' || byte == 'e'; }))
    text.append(".0");
}

// The stack holds the path from the outermost value to the current one: value, key, value, ... That
// keeps them alive, shows a cycle, and lets an error say where it is.
class Encoder {
public:
  explicit Encoder(Thread& thread)
      : thread_(thread), state_(thread.state), first_slot_(thread.size()), text_(state_) {}

  String* encode(Value value) {
    thread_.push(value);
    array_metatable_ = json_array_metatable(state_);
    notes_ = json_null_notes(state_);
    state_.charge(4);
    write(value);
    thread_.set_size(first_slot_);
    return text_.finish();
  }

private:
  void write(Value value) {
    state_.charge(1);
    switch (value.tag) {
      case Tag::nil: text_.append("null"); break;
      case Tag::boolean_false: text_.append("false"); break;
      case Tag::boolean_true: text_.append("true"); break;
      case Tag::integer: write_integer(value.as_integer()); break;
      case Tag::floating: write_float(value.as_float()); break;
      case Tag::string: write_string(value.as_string()->view()); break;
      case Tag::table: write_table(*value.as_table()); break;
      default:
        if (!is_json_null(value)) refuse(formatted("a {}", type_name(value.tag)));
        text_.append("null");
    }
  }

  void write_integer(Integer number) {
    constexpr std::size_t longest = 20;
    char* const begin = text_.reserve(longest);
    text_.advance(std::to_chars(begin, begin + longest, number).ptr - begin);
  }

  void write_float(double number) {
    if (!std::isfinite(number)) refuse(std::isnan(number) ? "NaN" : "infinity");
    state_.charge(2);
    append_float(text_, number);
  }

  void write_string(std::string_view text) {
    state_.charge_values(text.size());
    if (valid_utf8_length(text) < text.size()) refuse("a string that is not UTF-8");
    text_.append('"');
    append_escaped(text_, text);
    text_.append('"');
  }

  void write_table(Table& table) {
    check_nesting(table);
    const bool is_array = table.length > 0 || table.metatable == array_metatable_;
    Table* note = json_null_note(state_, notes_, &table);
    text_.append(is_array ? '[' : '{');
    const std::size_t start = text_.size();
    // The members of a given document come first, since only its note knows where the nulls go.
    const bool follows_note = note != nullptr && !is_array;
    if (follows_note) write_noted_members(table, *note, start);

    Integer count = 0;
    Value key;
    Value value;
    for (Integer position = 0; table.advance(state_, position, key, value);) {
      if (is_array ? position != ++count : !key.is_string()) refuse_key(key, is_array);
      if (follows_note && !note->get(state_, key).is_nil()) continue;
      if (note != nullptr && is_hidden_json_null(state_, note, key, value)) value = json_null();
      write_entry(key, value, start);
    }
    text_.append(is_array ? ']' : '}');
  }

  void write_noted_members(Table& table, Table& note, std::size_t start) {
    Value key;
    Value was_null;
    for (Integer position = 0; note.advance(state_, position, key, was_null);) {
      state_.charge(1);
      const Value value = table.get(state_, key);
      if (key.is_string() && (!value.is_nil() || was_null.is_truthy()))
        write_entry(key, value, start);
    }
  }

  // An item, or a member if the key is a string. The table's first entry goes at `start`.
  [[gnu::always_inline]] void write_entry(const Value& key, const Value& value, std::size_t start) {
    const std::size_t slot = thread_.size();
    thread_.push(key);
    thread_.push(value);
    if (text_.size() > start) text_.append(',');
    if (key.is_string()) {
      write(key);
      text_.append(':');
    }
    write(value);
    thread_.set_size(slot);
  }

  void check_nesting(const Table& table) {
    const std::size_t depth = (thread_.size() - first_slot_) / 2;
    state_.charge_values(depth);
    for (std::size_t level = 0; level < depth; ++level) {
      if (thread_.at(first_slot_ + 2 * level).as_table() == &table) {
        refuse("a table that contains itself");
      }
    }
    if (depth == max_json_depth) refuse(formatted("more than {} levels of tables", max_json_depth));
  }

  [[noreturn]] void refuse_key(const Value& key, bool is_array) {
    if (key.is_integer() && key.as_integer() > 0) refuse("an array with gaps");
    if (is_array && key.is_string()) refuse("a table with both items and named fields");
    refuse(formatted("a {} as a key", type_name(key.tag)));
  }

  [[noreturn]] void refuse(std::string_view what) {
    constexpr std::size_t longest_path = 100;
    std::string path;
    std::size_t slot = first_slot_ + 1;
    for (; slot < thread_.size() && path.size() < longest_path; slot += 2) {
      const Value key = thread_.at(slot);
      if (key.is_integer()) {
        append_formatted(path, "[{}]", key.as_integer());
      } else {
        append_formatted(path, "[{}]",
                         quoted_string(key.as_string()->view().substr(0, longest_path)));
      }
    }
    raise_error(thread_,
                formatted("JSON cannot hold {}{}{}{}", what, path.empty() ? "" : ", at ", path,
                          slot < thread_.size() ? "..." : ""),
                1);
  }

  Thread& thread_;
  State& state_;
  std::size_t first_slot_;
  const Table* array_metatable_ = nullptr;
  const Table* notes_ = nullptr;
  StringBuilder text_;
};

}  // namespace

String* encode_json(Thread& thread, Value value) { return Encoder(thread).encode(value); }

}  // namespace ember
