// The JSON form of a tree. A node is an object with its "kind", its "span" and its members.
#include <array>

#include "support/json_stream.h"
#include "syntax/ast_description.h"
#include "syntax/formats/ast_forms.h"
#include "syntax/formats/resolutions.h"
#include "syntax/list_builder.h"

namespace ember {

using namespace ast;

namespace {

class JsonWriter {
public:
  JsonWriter(StreamWriter& writer, const Aliases& aliases, Annotations annotations)
      : writer_(writer), aliases_(aliases), annotations_(annotations) {}

  void write(const Node& node) {
    ((text_ += R"({"kind":")") += kind_name(node.kind)) += '"';
    position("span", node.span);
    if (annotations_ == Annotations::included) annotate(node);
    current_ = &node;
    describe(node, *this);
    writer_.write(text_ += '}');
    text_.clear();
  }

  void value(std::string_view member, auto value) { append_json(key(member), value); }
  void name(std::string_view member, std::string_view name) {
    value(member, aliases_.of(*current_, name));
  }
  void flag(std::string_view member, bool flag) { key(member) += flag ? "true" : "false"; }
  void line(std::string_view member, std::uint32_t line) { value(member, Integer{line}); }
  void position(std::string_view member, Span span) { value(member, span); }
  void choice(std::string_view member, auto choice) {
    if (!word_of(choice).empty()) value(member, word_of(choice));
  }

  void child(const Role& role, const Node* node) {
    if (node == nullptr) return;
    key(role.name);
    write(*node);
  }
  void children(const Role& role, const NodeList& list) {
    key(role.name) += '[';
    for (std::size_t index = 0; index < list.count; ++index) {
      if (index > 0) text_ += ',';
      if (is_a<Statement>(list.nodes[index]->kind)) text_ += '\n';
      write(*list.nodes[index]);
    }
    text_ += ']';
  }

private:
  // Not inlined, so that its strings are not on the stack for every level of a tree.
  [[gnu::noinline]] void annotate(const Node& node) {
    std::string heading;
    append_node_heading(heading, node, aliases_);
    append_json(key("_text"), heading);
    if (const std::string text = resolution_of(node); !text.empty())
      append_json(key("_resolved"), text);
    if (const Node* declaration = declaration_of(node)) position("_declared", declaration->span);
  }

  std::string& key(std::string_view member) { return ((text_ += ",\"") += member) += "\":"; }

  StreamWriter& writer_;
  const Aliases& aliases_;
  Annotations annotations_;
  const Node* current_ = nullptr;
  std::string text_;
};

// Lists the members that a node may have.
struct MemberNames {
  void add(std::string_view name) { names.at(count++) = name; }
  void value(std::string_view member, const auto&) { add(member); }
  void name(std::string_view member, std::string_view) { add(member); }
  void flag(std::string_view member, bool) { add(member); }
  void line(std::string_view member, std::uint32_t) { add(member); }
  void position(std::string_view member, Span) { add(member); }
  void choice(std::string_view member, auto) { add(member); }
  void child(const Role& role, const Node*) { add(role.name); }
  void children(const Role& role, const NodeList&) { add(role.name); }

  std::array<std::string_view, 8> names{"kind", "span"};
  std::size_t count = 2;
};

// Not inlined, so that the list is not on the stack for every level of a tree.
[[gnu::noinline]] void check_members(const JsonReader& json, const JsonValue& object,
                                     const Node& node) {
  MemberNames members;
  describe(node, members);
  json.check_members(object, {members.names.data(), members.count});
}

// Reads the members of one node.
struct NodeReader {
  template <typename T>
  T* read(const JsonValue& child) const {
    const std::optional<Kind> kind = kind_named(json.bytes(child, "kind"));
    if (!kind || !is_a<T>(*kind)) fail_kind(child, category_name<T>());
    return static_cast<T*>(read(child, *kind));
  }

  Node* read(const JsonValue& child, Kind kind) const {
    if (depth == max_tree_depth) fail(child, tree_too_deep);
    Node* node = make_node(arena, kind);
    check_members(json, child, *node);
    node->span = json.own_span(child, span);
    NodeReader members{json, arena, lists, child, node->span, depth + 1};
    describe(*node, members);
    if (const std::string_view flaw = flaw_of(*node); !flaw.empty()) fail(child, flaw);
    return node;
  }

  void value(std::string_view member, Integer& value) { value = json.integer(object, member); }
  void value(std::string_view member, double& value) { value = json.floating(object, member); }
  void value(std::string_view member, std::string_view& value) {
    value = arena.copy(json.bytes(object, member));
  }
  void name(std::string_view member, std::string_view& name) {
    name = arena.copy(json.name(object, member));
  }
  void flag(std::string_view member, bool& flag) { flag = json.flag(object, member); }
  void line(std::string_view member, std::uint32_t& line) {
    line = json.position(object, member, span.line);
  }
  void position(std::string_view member, Span& own) { own = json.span(object, member, span); }
  template <typename Choice>
  void choice(std::string_view member, Choice& choice) {
    const bool given = object.find(member) != nullptr;
    const auto named = choice_named<Choice>(given ? json.bytes(object, member) : "");
    if (!named) fail_member(member, "missing or unknown");
    choice = *named;
  }

  template <typename T>
  void child(const Role& role, T*& node) {
    if (const JsonValue* value = json.child(object, role.name)) node = read<T>(*value);
    if (node == nullptr && role.minimum > 0) fail_member(role.name, "missing");
  }
  template <typename T>
  void children(const Role& role, List<T>& list) {
    const std::size_t count = json.count(object, role.name);
    if (count < role.minimum) fail_member(role.name, "missing or too short");
    const std::size_t mark = lists.mark();
    for (std::size_t index = 0; index < count; ++index) {
      lists.add(read<T>(json.element(object, role.name, index)));
    }
    list = lists.finish<T>(mark);
  }

  [[noreturn, gnu::noinline]] void fail(const JsonValue& where, std::string_view message) const {
    json.fail(where, std::string(message));
  }
  [[noreturn, gnu::noinline]] void fail_kind(const JsonValue& child,
                                             std::string_view category) const {
    fail(child, formatted("expected a node of this category here: {}", category));
  }
  [[noreturn, gnu::noinline]] void fail_member(std::string_view member,
                                               std::string_view fault) const {
    fail(object, formatted("the member \"{}\" is {}", member, fault));
  }

  JsonReader& json;
  Arena& arena;
  ListBuilder& lists;
  const JsonValue& object;
  Span span;
  int depth;
};

}  // namespace

void write_ast_json(StreamWriter& writer, const Chunk& chunk, const Aliases& aliases,
                    Annotations annotations) {
  begin_json(writer, StreamKind::ast, *chunk.source, "body");
  JsonWriter(writer, aliases, annotations).write(*chunk.main->body);
  writer.write("}\n");
}

Block* read_ast_json(StreamReader& reader, Chunk& chunk) {
  static_assert(JsonTree::max_depth > 2 * max_tree_depth);
  JsonReader json(reader, StreamKind::ast, "body");
  json.point_into_stream_if_bare();
  chunk.source = json.source();
  ListBuilder lists(chunk.arena);
  Block* body = nullptr;
  NodeReader{json, chunk.arena, lists, json.root(), {}, 0}.child({"body"}, body);
  return body;
}

}  // namespace ember
