// The binary form of a tree. A node is its kind, its span and its members in the order of the
// description. A list begins with its length, and so does an optional child.
#include "syntax/ast_description.h"
#include "syntax/formats/ast_forms.h"
#include "syntax/formats/positions.h"
#include "syntax/list_builder.h"

namespace ember {

using namespace ast;

namespace {

class BinaryWriter {
public:
  BinaryWriter(StreamWriter& writer, const Aliases& aliases, KeptPositions kept)
      : writer_(writer), aliases_(aliases), kept_(kept) {}

  void write(const Node& node) {
    writer_.byte(static_cast<std::uint8_t>(node.kind));
    current_ = &node;
    position({}, node.span);
    const Node* outer_body = function_body_;
    if (node.is<Function>()) function_body_ = node.as<Function>().body;
    describe(node, *this);
    function_body_ = outer_body;
  }

  void value(std::string_view, Integer value) { writer_.signed_varint(value); }
  void value(std::string_view, double value) { writer_.float_bits(value); }
  void value(std::string_view, std::string_view value) { writer_.string(value); }
  void name(std::string_view, std::string_view name) {
    writer_.string(aliases_.of(*current_, name));
  }
  void choice(std::string_view, auto choice) { writer_.byte(static_cast<std::uint8_t>(choice)); }
  void flag(std::string_view, bool flag) { writer_.byte(flag ? 1 : 0); }
  void line(std::string_view, std::uint32_t line) { writer_.varint(kept_line(line)); }
  void position(std::string_view, Span span) {
    positions_.write(writer_,
                     kept_ == KeptPositions::all ? span : Span{0, 0, kept_line(span.line)});
  }

  void child(const Role& role, const Node* node) {
    if (role.minimum == 0) writer_.byte(node == nullptr ? 0 : 1);
    if (node != nullptr) write(*node);
  }
  void children(const Role&, const NodeList& list) {
    writer_.varint(list.count);
    for (std::size_t index = 0; index < list.count; ++index) write(*list.nodes[index]);
  }

private:
  std::uint32_t kept_line(std::uint32_t line) const {
    const bool of_function = current_->is<Function>() || current_ == function_body_;
    return of_function || kept_ != KeptPositions::lines_of_functions ? line : 0;
  }

  StreamWriter& writer_;
  const Aliases& aliases_;
  KeptPositions kept_;
  const Node* function_body_ = nullptr;
  const Node* current_ = nullptr;
  BinaryPositions positions_;
};

class BinaryReader {
public:
  BinaryReader(StreamReader& reader, Chunk& chunk)
      : reader_(reader), arena_(chunk.arena), lists_(arena_), extent_(extent_of(*chunk.source)) {}

  template <typename T>
  T* read() {
    const std::uint8_t kind = reader_.byte();
    if (kind >= kind_count || !is_a<T>(static_cast<Kind>(kind))) {
      reader_.fail("a node is out of place");
    }
    return static_cast<T*>(read(static_cast<Kind>(kind)));
  }

  void value(std::string_view, Integer& value) { value = reader_.signed_varint(); }
  void value(std::string_view, double& value) { value = reader_.float_bits(); }
  void value(std::string_view, std::string_view& value) { value = arena_.copy(reader_.string()); }
  void name(std::string_view member, std::string_view& name) {
    value(member, name);
    if (name.empty()) reader_.fail("a name is empty");
  }
  template <typename Choice>
  void choice(std::string_view, Choice& choice) {
    choice = static_cast<Choice>(reader_.bounded(words_of(choice).size() - 1));
  }
  void flag(std::string_view, bool& flag) { flag = reader_.bounded(1) == 1; }
  void line(std::string_view, std::uint32_t& line) { line = reader_.bounded(max_position); }
  void position(std::string_view, Span& span) { span = positions_.read(reader_, extent_); }

  template <typename T>
  void child(const Role& role, T*& node) {
    if (role.minimum == 1 || reader_.bounded(1) == 1) node = read<T>();
  }
  template <typename T>
  void children(const Role& role, List<T>& list) {
    const std::size_t mark = lists_.mark();
    for (std::uint32_t count = reader_.bounded(); count > 0; --count) lists_.add(read<T>());
    list = lists_.finish<T>(mark);
    if (list.size() < role.minimum) reader_.fail("a node has too few children");
  }

private:
  Node* read(Kind kind) {
    if (++depth_ > max_tree_depth) reader_.fail(tree_too_deep);
    Node* node = make_node(arena_, kind);
    node->span = positions_.read(reader_, extent_);
    describe(*node, *this);
    if (const std::string_view flaw = flaw_of(*node); !flaw.empty()) reader_.fail(flaw);
    --depth_;
    return node;
  }

  StreamReader& reader_;
  Arena& arena_;
  ListBuilder lists_;
  BinaryPositions positions_;
  std::uint32_t extent_;
  int depth_ = 0;
};

}  // namespace

void write_ast_binary(StreamWriter& writer, const Block& body, const Aliases& aliases,
                      KeptPositions kept) {
  BinaryWriter(writer, aliases, kept).write(body);
}

Block* read_ast_binary(StreamReader& reader, Chunk& chunk) {
  return BinaryReader(reader, chunk).read<Block>();
}

}  // namespace ember
