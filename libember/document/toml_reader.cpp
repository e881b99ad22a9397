// TOML to a tree. toml++ parses, and this file copies its tables in the order they were written.
#include <algorithm>
#include <sstream>

#include "document/tree_builder.h"
#include "support/characters.h"
#include "support/format.h"

// The library is compiled here, so that no executable has to load it.
#define TOML_ENABLE_FORMATTERS 0
#define TOML_ENABLE_UNRELEASED_FEATURES 1  // They became TOML 1.1.
#define TOML_MAX_NESTED_VALUES 100
// Some of its assertions fail on bad input that it would go on to refuse properly. Under NDEBUG it
// would tell the compiler to assume them.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>

namespace ember::document {
namespace {

// Just past the string or comment that starts at `offset`.
std::size_t skip_text(std::string_view text, std::size_t offset) {
  const char opener = text[offset];
  if (opener == '#') return std::min(text.find('\n', offset), text.size());
  const bool is_long = text.substr(offset).starts_with(std::string(3, opener));
  const std::string_view closer = text.substr(offset, is_long ? 3 : 1);
  for (offset += closer.size(); offset < text.size() && !text.substr(offset).starts_with(closer);) {
    offset += opener == '"' && text[offset] == '\\' ? 2 : 1;
  }
  return is_long ? std::min(text.find_first_not_of(opener, offset), text.size()) : offset + 1;
}

// The library has no budget, and recurses once for each part of a dotted key.
void check_limits(const TreeBuilder& builder) {
  constexpr std::size_t most_key_parts = 100;
  constexpr std::size_t bytes_per_value = 256;
  const std::string_view text = builder.text();
  std::size_t values = 0;
  std::size_t dots = 0;
  for (std::size_t offset = 0; offset < text.size();) {
    const char byte = text[offset];
    if (byte == '"' || byte == '\'' || byte == '#') {
      offset = skip_text(text, offset);
      continue;
    }
    if (byte == '.' || byte == '=' || byte == ',' || byte == '[') ++values;
    if (byte == '=' || byte == ',' || byte == '\n') dots = 0;
    if (byte == '.' && ++dots == most_key_parts) {
      builder.fail(builder.node(offset, offset),
                   formatted("a key has more than {} parts", most_key_parts));
    }
    ++offset;
  }
  builder.check_room(text.size() + values * bytes_per_value, builder.node(0, 0));
}

class TomlReader {
public:
  explicit TomlReader(TreeBuilder& builder) : builder_(builder), offsets_(builder.text()) {
    std::size_t count = 0;
    for (const char byte : builder.text()) {
      if (!characters::is_continuation(byte)) ++count;
      if (byte == '\n') line_starts_.push_back(count);
    }
  }

  void read_document() {
    try {
      builder_.add(copy(toml::parse(builder_.text())));
    } catch (const toml::parse_error& error) {
      std::string_view message = error.description();
      if (message.starts_with("Error ")) message.remove_prefix(message.find(' ') + 1);
      const std::size_t offset = offset_of(error.source().begin);
      builder_.fail(builder_.node(offset, offset), message);
    }
  }

private:
  std::size_t offset_of(toml::source_position position) const {
    if (!position || position.line > line_starts_.size()) return builder_.text().size();
    return offsets_.of_character(line_starts_[position.line - 1] + position.column - 1);
  }

  Node copy(const toml::node& value) {
    const std::size_t begin = offset_of(value.source().begin);
    const std::size_t end = std::max(begin, offset_of(value.source().end));
    if (const auto* table = value.as_table()) return copy_table(*table, begin);
    if (const auto* array = value.as_array()) {
      builder_.open(Kind::array, begin);
      for (const toml::node& item : *array) builder_.add(copy(item));
      return builder_.close();
    }
    if (const auto* string = value.as_string()) return builder_.string(string->get(), begin, end);
    Node node = builder_.node(begin, end);
    if (const auto* floating = value.as_floating_point()) {
      node.kind = Kind::floating;
      node.floating = floating->get();
    } else if (const auto* integer = value.as_integer()) {
      node.kind = Kind::integer;
      node.integer = integer->get();
    } else if (const auto* boolean = value.as_boolean()) {
      node.kind = Kind::boolean;
      node.integer = boolean->get() ? 1 : 0;
    } else {
      node = builder_.string(date_or_time(value), begin, end);
    }
    return node;
  }

  Node copy_table(const toml::table& table, std::size_t begin) {
    std::vector<std::pair<const toml::key*, const toml::node*>> members;
    for (const auto& [key, value] : table) members.emplace_back(&key, &value);
    std::ranges::sort(members, [](const auto& left, const auto& right) {
      return left.first->source().begin < right.first->source().begin;
    });
    builder_.open(Kind::object, begin);
    for (const auto& [key, value] : members) {
      const std::size_t key_begin = offset_of(key->source().begin);
      const std::size_t key_end = std::max(key_begin, offset_of(key->source().end));
      builder_.add(builder_.string(key->str(), key_begin, key_end));
      builder_.add(copy(*value));
    }
    return builder_.close();
  }

  // As RFC 3339 writes it.
  static std::string date_or_time(const toml::node& value) {
    std::ostringstream text;
    if (const auto* date = value.as_date()) text << date->get();
    if (const auto* time = value.as_time()) text << time->get();
    if (const auto* both = value.as_date_time()) text << both->get();
    return std::move(text).str();
  }

  TreeBuilder& builder_;
  ByteOffsets offsets_;
  std::vector<std::size_t> line_starts_{0};  // In characters.
};

}  // namespace

void read_toml(TreeBuilder& builder) {
  check_limits(builder);
  TomlReader(builder).read_document();
}

}  // namespace ember::document
