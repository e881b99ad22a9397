// The binary form of a tree. A node is its kind, its span and its members in the order of the
// description. A list begins with its length, and so does an optional child.
#include "syntax/ast_description.h"
#include "syntax/formats/ast_forms.h"
#include "syntax/formats/binary_packer.h"
#include "syntax/formats/positions.h"
#include "syntax/list_builder.h"
#include "syntax/table_data.h"

namespace ember {

using namespace ast;

namespace {

const PackedNodes* packed_items_in(const Node& node) {
  return node.is<Item>() ? node.as<Item>().packed : nullptr;
}

class BinaryWriter {
public:
  BinaryWriter(StreamWriter& writer, const Aliases& aliases, KeptPositions kept)
      : writer_(writer), aliases_(aliases), kept_(kept) {}

  Span last_position() const { return positions_.previous(); }

  void write(const Node& node) {
    if (const PackedNodes* packed = packed_items_in(node)) return splice(*packed);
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
  void children(const Role&, const List<Item>& items) {
    const ItemCounts counts = count_items(items);
    writer_.varint(counts.positional + counts.keyed);
    for (const Item& item : items) write(item);
  }
  void children(const Role& role, const List<Statement>& statements) {
    const PackedNodes* packed = current_->as<Block>().packed;
    if (packed == nullptr) return children(role, static_cast<const NodeList&>(statements));
    writer_.varint(packed->count);
    splice(*packed);
  }

private:
  // The bytes are already in this form, but for the first position.
  void splice(const PackedNodes& packed) {
    assert(kept_ == KeptPositions::all && !writer_.strips());
    StreamReader reader(StreamReader::Bare(), packed.bytes);
    writer_.byte(reader.byte());
    positions_.write(writer_, BinaryPositions(packed.position_before).read(reader, max_position));
    writer_.write(reader.at_hand());
    positions_ = BinaryPositions(packed.last_position);
  }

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
      : reader_(reader),
        arena_(chunk.arena),
        packer_(chunk.packer),
        lists_(arena_),
        extent_(extent_of(*chunk.source)) {}
  BinaryReader(StreamReader& reader, Arena& arena, Span position_before, std::uint32_t extent)
      : reader_(reader),
        arena_(arena),
        lists_(arena_),
        positions_(position_before),
        extent_(extent) {}

  template <typename T>
  List<T> read_list(std::size_t count) {
    const std::size_t mark = lists_.mark();
    for (; count > 0; --count) lists_.add(read<T>());
    return lists_.finish<T>(mark);
  }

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
    list = read_list<T>(reader_.bounded());
    if (list.size() < role.minimum) reader_.fail("a node has too few children");
  }
  void children(const Role&, List<Item>& list) {
    Packer::Items items(packer_, arena_, lists_);
    for (std::uint32_t count = reader_.bounded(); count > 0; --count) items.add(read<Item>());
    list = items.finish();
  }
  // Notes the bytes of the statements, if they are all at hand.
  void children(const Role&, List<Statement>& list) {
    const std::uint32_t count = reader_.bounded();
    const Span position_before = positions_.previous();
    const std::size_t first_block = reader_.block_number();
    const char* first = reader_.at_hand().data();
    list = read_list<Statement>(count);
    statements_read_.reset();
    if (packer_ != nullptr && reader_.block_number() == first_block) {
      statements_read_ = {{first, std::to_address(reader_.at_hand().begin())},
                          count,
                          0,
                          position_before,
                          positions_.previous()};
    }
  }
  void child(const Role& role, Block*& block) {
    const bool is_body = packer_ != nullptr && parent_->is<Function>();
    const Arena::Mark start = arena_.mark();
    child<Block>(role, block);
    if (is_body)
      block = packer_->finish_body(arena_, start, block,
                                   statements_read_ ? &*statements_read_ : nullptr);
  }

private:
  Node* read(Kind kind) {
    if (++depth_ > max_tree_depth) reader_.fail(tree_too_deep);
    Node* node = make_node(arena_, kind);
    node->span = positions_.read(reader_, extent_);
    const Node* outer = std::exchange(parent_, node);
    describe(*node, *this);
    parent_ = outer;
    if (const std::string_view flaw = flaw_of(*node); !flaw.empty()) reader_.fail(flaw);
    --depth_;
    return node;
  }

  StreamReader& reader_;
  Arena& arena_;
  Packer* packer_ = nullptr;
  ListBuilder lists_;
  BinaryPositions positions_;
  std::uint32_t extent_;
  int depth_ = 0;
  const Node* parent_ = nullptr;
  std::optional<PackedNodes> statements_read_;  // Those of the latest block.
};

template <typename T>
List<T> unpack(const PackedNodes& packed, Arena& arena, std::uint32_t extent) {
  StreamReader reader(StreamReader::Bare(), packed.bytes);
  return BinaryReader(reader, arena, packed.position_before, extent).read_list<T>(packed.count);
}

}  // namespace

std::optional<PackedNodes> BinaryPacker::encode(std::span<Node* const> nodes,
                                                std::size_t most_bytes) {
  bytes_.clear();
  most_bytes_ = most_bytes;
  // What comes after the limit is dropped, so that a huge body is not held twice.
  const auto append = [this](std::string_view bytes) {
    if (bytes_.size() <= most_bytes_) bytes_ += bytes;
  };
  if (!writer_) writer_.emplace(append, StreamForm::text);
  const Aliases none;
  BinaryWriter writer(*writer_, none, KeptPositions::all);
  for (const Node* node : nodes) {
    if (bytes_.size() <= most_bytes) writer.write(*node);
  }
  writer_->flush();
  if (bytes_.size() > most_bytes) return std::nullopt;
  return PackedNodes{
      bytes_, static_cast<std::uint32_t>(nodes.size()), 0, {}, writer.last_position()};
}

List<Statement> BinaryPacker::unpack_statements(const PackedNodes& packed, Chunk& chunk) {
  return unpack<Statement>(packed, chunk.arena, extent_of(*chunk.source));
}

List<Item> BinaryPacker::unpack_items(const PackedNodes& packed, Arena& arena) {
  return unpack<Item>(packed, arena, max_position);
}

void write_ast_binary(StreamWriter& writer, const Block& body, const Aliases& aliases,
                      KeptPositions kept) {
  BinaryWriter(writer, aliases, kept).write(body);
}

Block* read_ast_binary(StreamReader& reader, Chunk& chunk) {
  return BinaryReader(reader, chunk).read<Block>();
}

}  // namespace ember
