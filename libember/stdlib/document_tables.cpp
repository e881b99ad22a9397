// The recursion is as deep as the document, which its reader has limited.
#include "stdlib/document_tables.h"

#include <array>

#include "stdlib/json.h"
#include "stdlib/json_nulls.h"

namespace ember {
namespace {

using document::Kind;
using document::Node;

class TableMaker {
public:
  TableMaker(Thread& thread, const document::Tree& tree, Table* made)
      : thread_(thread),
        state_(thread.state),
        tree_(tree),
        made_(made),
        array_metatable_(json_array_metatable(state_)) {}

  // Nothing keeps the result alive.
  Value value_of(const Node& node, std::size_t depth) {
    switch (node.kind) {
      case Kind::null: return depth == 0 ? Value() : json_null();
      case Kind::boolean: return Value::boolean(node.integer != 0);
      case Kind::integer: return Value::integer(node.integer);
      case Kind::floating: return Value::floating(node.floating);
      case Kind::string: return string_of(node);
      case Kind::array:
      case Kind::object: break;
    }
    return table_of(node, depth);
  }

private:
  String* string_of(const Node& node) {
    state_.charge_bytes(node.range.count);
    return new_string(state_, tree_.text(node));
  }

  Value table_of(const Node& node, std::size_t depth) {
    const std::span<const Node> children = tree_.children(node);
    const bool is_array = node.kind == Kind::array;
    state_.charge(2 + std::ssize(children));
    Table* table =
        is_array ? new_table(state_, children.size()) : new_table(state_, 0, children.size() / 2);
    if (is_array) table->metatable = array_metatable_;
    thread_.push(table);
    if (made_ != nullptr) made_->set_item(state_, Integer{made_->length} + 1, table);

    bool has_null = false;
    for (std::size_t index = 0; index < children.size(); ++index) {
      if (!is_array) thread_.push(string_of(children[index++]));
      has_null = has_null || children[index].kind == Kind::null;
      const Value value = value_of(children[index], depth + 1);
      const Value key = is_array ? Value::integer(static_cast<Integer>(index) + 1) : thread_.pop();
      table->set(state_, key, value);
    }
    Table*& note = last_notes_[depth % last_notes_.size()];
    if (has_null) note = hide_json_nulls(thread_, is_array, note);
    return thread_.pop();
  }

  Thread& thread_;
  State& state_;
  const document::Tree& tree_;
  Table* made_;
  Table* array_metatable_;
  // Tables at one depth tend to have the same nulls. Its table keeps each note alive.
  std::array<Table*, 8> last_notes_{};
};

class WorkingBytes {
public:
  WorkingBytes(Heap& heap, std::size_t bytes) : heap_(heap), bytes_(bytes) {
    heap.add_external(bytes);
  }
  WorkingBytes(const WorkingBytes&) = delete;
  WorkingBytes& operator=(const WorkingBytes&) = delete;
  ~WorkingBytes() { heap_.remove_external(bytes_); }

private:
  Heap& heap_;
  std::size_t bytes_;
};

}  // namespace

void push_document(Thread& thread, const document::Tree& tree, const Node& node, Table* made) {
  thread.push(TableMaker(thread, tree, made).value_of(node, 0));
}

void set_input(Thread& thread, const document::Input& input) {
  State& state = thread.state;
  if (const auto* json = std::get_if<SourcePointer>(&input)) {
    const WorkingBytes held(state.heap, (*json)->text->size());
    push_decoded_json(thread, *json);
  } else {
    const auto& tree = std::get<document::Tree>(input);
    const WorkingBytes held(state.heap, tree.source->text->size() + tree.size());
    push_document(thread, tree, tree.roots.front());
  }
  state.globals->set_named(state, "input", thread.top[-1]);
  thread.pop();
}

}  // namespace ember
