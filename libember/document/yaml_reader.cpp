// YAML to a tree. libyaml parses, as its port does for Kubernetes, so the two agree on syntax. This
// file gives a meaning to the events: tags, anchors and merge keys.
#include <yaml.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <unordered_map>

#include "document/tree_builder.h"
#include "document/yaml_habits.h"
#include "document/yaml_scalars.h"
#include "support/format.h"
#include "support/text.h"

namespace ember::document {
namespace {

std::string_view view(const yaml_char_t* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

// A cursor on libyaml's events.
class Events {
public:
  explicit Events(const TreeBuilder& builder) : builder_(builder), offsets_(builder.text()) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    const std::string_view text = builder.text();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()),
                                 text.size());
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
  }
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) fail();
    return event_.type;
  }
  const yaml_event_t* operator->() const { return &event_; }
  std::size_t begin() const { return offsets_.of_character(event_.start_mark.index); }
  std::size_t end() const { return offsets_.of_character(event_.end_mark.index); }

private:
  [[noreturn]] void fail() const {
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    const std::string_view text = builder_.text();
    const std::size_t offset = parser_.error == YAML_READER_ERROR
                                   ? std::min(parser_.problem_offset, text.size())
                                   : offsets_.of_character(parser_.problem_mark.index);
    std::string message = parser_.problem;
    if (const std::optional<YamlHabit> habit = find_yaml_habit(text, offset)) {
      builder_.fail(builder_.node(habit->offset, habit->offset), message, std::string(habit->help));
    }
    if (parser_.context != nullptr) {
      append_formatted(message, " {}", parser_.context);
      // A quote or a bracket that is never closed shows only later.
      const auto line = builder_.line_of(offsets_.of_character(parser_.context_mark.index));
      if (line != builder_.line_of(offset)) append_formatted(message, " from line {}", line);
    }
    builder_.fail(builder_.node(offset, offset), message);
  }

  const TreeBuilder& builder_;
  ByteOffsets offsets_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

// What an alias repeats.
struct Anchor {
  Node node{};
  Node spelling{};         // For a scalar, its text, which is what it means as a key.
  std::size_t height = 0;  // Levels of collections.
  std::size_t weight = 0;  // Roughly the bytes that it takes as Lua values, aliases included.
  bool is_finished = false;
};

// The value of a mapping's `<<`.
struct Merge {
  Node key;
  Node value;
  std::size_t position;  // How many of the mapping's own children come before it.
};

class YamlReader {
public:
  explicit YamlReader(TreeBuilder& builder)
      : builder_(builder),
        events_(builder),
        has_no_break_space_(builder.text().find("\u00A0") != std::string_view::npos) {}

  void read_documents() {
    events_.next();
    while (events_.next() == YAML_DOCUMENT_START_EVENT) {
      anchors_.clear();
      events_.next();
      builder_.add(read_node().node);
      events_.next();
    }
  }

private:
  static constexpr std::string_view tag_prefix = "tag:yaml.org,2002:";
  static constexpr std::size_t table_weight = 48;

  // Reads the node that starts at the current event, and leaves the cursor on its last event.
  Anchor read_node(bool is_key = false) {
    if (events_->type == YAML_ALIAS_EVENT) return read_alias();
    const bool is_scalar = events_->type == YAML_SCALAR_EVENT;
    const bool is_sequence = events_->type == YAML_SEQUENCE_START_EVENT;
    const std::string_view name = view(is_scalar     ? events_->data.scalar.anchor
                                       : is_sequence ? events_->data.sequence_start.anchor
                                                     : events_->data.mapping_start.anchor);
    // An anchor takes its name where it starts, so one inside it may take the name over.
    std::shared_ptr<Anchor> anchor;
    if (!name.empty()) anchor = anchors_[std::string(name)] = std::make_shared<Anchor>();
    const std::size_t weight_before = weight_;
    weight_ += sizeof(Node) + (is_scalar ? events_->data.scalar.length : table_weight);
    Anchor read = is_scalar     ? read_scalar(!is_key || anchor)
                  : is_sequence ? read_sequence()
                                : read_mapping();
    read.weight = weight_ - weight_before;
    read.is_finished = true;
    if (anchor) *anchor = read;
    return read;
  }

  // The tree shares what an alias repeats, but each script gets a copy, so that is what must fit.
  Anchor read_alias() {
    const Node here = builder_.node(events_.begin(), events_.end());
    const auto found = anchors_.find(std::string(view(events_->data.alias.anchor)));
    if (found == anchors_.end()) builder_.fail(here, "no anchor in this document has that name");
    Anchor copy = *found->second;
    if (!copy.is_finished) builder_.fail(here, "this alias is inside its own anchor");
    builder_.check_depth(copy.height, here);
    weight_ += copy.weight;
    builder_.check_room(weight_, here);
    copy.node.begin = copy.spelling.begin = here.begin;
    copy.node.width = copy.spelling.width = here.width;
    return copy;
  }

  std::string_view scalar_text() const {
    return {reinterpret_cast<const char*>(events_->data.scalar.value), events_->data.scalar.length};
  }

  // "int" for `!!int`. It is empty for no tag, and for an application's own, such as `!Ref`.
  std::string_view standard_tag() const {
    const std::string_view tag = view(events_->data.scalar.tag);
    return tag.starts_with(tag_prefix) ? tag.substr(tag_prefix.size()) : "";
  }

  Anchor read_scalar(bool needs_value) {
    const std::size_t begin = events_.begin();
    const std::size_t end = events_.end();
    const std::string_view tag = standard_tag();
    if (tag == "binary") {
      const std::optional<std::string> bytes = decode_binary_scalar(scalar_text());
      if (!bytes) builder_.fail(builder_.node(begin, end), "this !!binary is not base 64");
      const Node string = builder_.string(*bytes, begin, end);
      return {string, string};
    }
    const std::string_view written = builder_.text().substr(begin, end - begin);
    if (has_no_break_space_) refuse_false_space(written, begin);
    const Node spelling =
        builder_.string(written == scalar_text() ? written : scalar_text(), begin, end);
    return {needs_value ? resolve(spelling, tag) : spelling, spelling};
  }

  void refuse_false_space(std::string_view written, std::size_t begin) const {
    if (events_->data.scalar.style != YAML_PLAIN_SCALAR_STYLE) return;
    // An anchor or a tag may come before the text.
    const std::size_t start =
        written.find(scalar_text().substr(0, scalar_text().find_first_of(" \n")));
    if (start == written.npos) return;
    if (const std::optional<YamlHabit> habit = find_false_space(builder_.text(), begin + start)) {
      builder_.fail(builder_.node(habit->offset, habit->offset), "expected a space",
                    std::string(habit->help));
    }
  }

  Node resolve(const Node& spelling, std::string_view tag) const {
    const auto& scalar = events_->data.scalar;
    const Kind wanted = tag == "null"    ? Kind::null
                        : tag == "bool"  ? Kind::boolean
                        : tag == "int"   ? Kind::integer
                        : tag == "float" ? Kind::floating
                                         : Kind::string;
    Node node = spelling;
    const bool is_plain = scalar.tag == nullptr && scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (is_plain || wanted != Kind::string) resolve_plain_scalar(scalar_text(), node);
    if (wanted == Kind::floating && node.kind == Kind::integer) {
      node.kind = Kind::floating;
      node.floating = static_cast<double>(node.integer);
    }
    if (!is_plain && wanted != node.kind) builder_.fail(node, formatted("this is not a !!{}", tag));
    // Every comparison with it is false, so it would pass any limit.
    if (node.kind == Kind::floating && std::isnan(node.floating)) {
      builder_.fail(node, "NaN is not allowed", "if it is text, put it in quotes");
    }
    return node;
  }

  Anchor read_sequence() {
    builder_.open(Kind::array, events_.begin());
    std::size_t height = 0;
    while (events_.next() != YAML_SEQUENCE_END_EVENT) {
      const Anchor item = read_node();
      height = std::max(height, item.height);
      builder_.add(item.node);
    }
    return {.node = builder_.close(), .height = height + 1};
  }

  Anchor read_mapping() {
    builder_.open(Kind::object, events_.begin());
    std::size_t height = 0;
    std::optional<Merge> merge;
    while (events_.next() != YAML_MAPPING_END_EVENT) {
      const bool is_merge = is_merge_key();
      const Node key = read_key();
      events_.next();
      const Anchor value = read_node();
      height = std::max(height, value.height);
      if (is_merge) {
        if (merge) builder_.fail(key, "the key \"<<\" is repeated", "write `<<: [*one, *other]`");
        merge = {key, value.node, builder_.added().size()};
      } else {
        builder_.add(key);
        builder_.add(value.node);
      }
    }
    if (merge) add_merged_members(*merge);
    return {.node = builder_.close(), .height = height + 1};
  }

  bool is_merge_key() const {
    return events_->type == YAML_SCALAR_EVENT && scalar_text() == "<<" &&
           (events_->data.scalar.plain_implicit != 0 || standard_tag() == "merge");
  }

  Node read_key() {
    const Anchor key = read_node(true);
    if (key.node.is_collection()) {
      const auto habit = find_yaml_habit(builder_.text(), builder_.offset_of(key.node));
      builder_.fail(key.node, "a key must be text, not a list or a mapping",
                    std::string(habit ? habit->help : ""));
    }
    // Some readers drop it, and would see a key that the policy did not.
    const std::string_view text = builder_.tree().text(key.spelling);
    if (text.size() != without_byte_order_mark(text).size()) {
      builder_.fail(key.spelling, "this key begins with a byte order mark");
    }
    return key.spelling;
  }

  // The mapping's own members win, and then those of earlier mappings in the list.
  void add_merged_members(const Merge& merge) {
    const Tree& tree = builder_.tree();
    std::unordered_map<std::string_view, std::size_t> positions;
    for (std::size_t index = 0; index < builder_.added().size(); index += 2) {
      positions.emplace(tree.text(builder_.added()[index]), index);
    }
    // Only the first mapping that has a key could override the member.
    std::vector<bool> is_settled(merge.position);
    const bool is_list = merge.value.kind == Kind::array;
    for (const Node& mapping : is_list ? tree.children(merge.value) : std::span(&merge.value, 1)) {
      if (mapping.kind != Kind::object) builder_.fail(mapping, "only a mapping can be merged");
      const std::span<const Node> members = tree.children(mapping);
      for (std::size_t index = 0; index < members.size(); index += 2) {
        const auto [entry, is_new] =
            positions.emplace(tree.text(members[index]), builder_.added().size());
        if (is_new) {
          builder_.add(members[index]);
          builder_.add(members[index + 1]);
        } else if (entry->second < merge.position && !is_settled[entry->second]) {
          is_settled[entry->second] = true;
          refuse_conflict(builder_.added().subspan(entry->second, 2), members[index + 1]);
        }
      }
    }
  }

  // For a member that is written before the `<<`. Either choice would let a bad value past.
  void refuse_conflict(std::span<const Node> member, const Node& merged) const {
    if (is_same(member[1], merged)) return;
    builder_.fail(member[0],
                  "the `<<` below also sets this key: Kubernetes takes that value, and Compose "
                  "takes this one",
                  "put the `<<` first, and both take this one");
  }

  bool is_same(const Node& left, const Node& right) const {
    if (left.kind != right.kind) return false;
    switch (left.kind) {
      case Kind::null: return true;
      case Kind::boolean:
      case Kind::integer: return left.integer == right.integer;
      case Kind::floating: return left.floating == right.floating;
      case Kind::string: return builder_.tree().text(left) == builder_.tree().text(right);
      case Kind::array:
      case Kind::object: break;
    }
    // The room that was checked for aliases bounds this work.
    const auto same = [&](const Node& one, const Node& other) { return is_same(one, other); };
    return std::ranges::equal(builder_.tree().children(left), builder_.tree().children(right),
                              same);
  }

  TreeBuilder& builder_;
  Events events_;
  bool has_no_break_space_;
  std::unordered_map<std::string, std::shared_ptr<Anchor>> anchors_;
  std::size_t weight_ = 0;  // Of all that has been read; see Anchor::weight.
};

}  // namespace

void read_yaml(TreeBuilder& builder) { YamlReader(builder).read_documents(); }

}  // namespace ember::document
