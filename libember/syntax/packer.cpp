// What is packed, and when.
#include "syntax/packer.h"

#include <algorithm>
#include <limits>

#include "syntax/table_data.h"

namespace ember {

using namespace ast;

namespace {

// A body is unpacked whole. So a larger one stays as nodes, with the functions inside it packed.
constexpr std::size_t largest_body = std::size_t{128} << 10;

}  // namespace

const PackedNodes* Packer::keep(Arena& arena, const Arena::Mark& start, PackedNodes packed) {
  arena.rewind(start);
  packed.bytes = arena.copy(packed.bytes);
  return &(*arena.make<PackedNodes>() = packed);
}

Block* Packer::finish_body(Arena& arena, const Arena::Mark& start, Block* body,
                           const PackedNodes* as_read) {
  if (arena.size() < large_tree || body->statements.empty()) return body;
  const auto packed = as_read != nullptr
                          ? *as_read
                          : encode({body->statements.nodes, body->statements.count}, largest_body);
  if (!packed) return body;
  Block emptied = *body;
  emptied.statements = {};
  emptied.packed = keep(arena, start, *packed);
  return &(*arena.make<Block>() = emptied);
}

void Packer::Items::consider(Item& item) {
  measure_data(item);
  if (item.data_size == 0) {
    is_in_long_run_ = false;
    return start_again();
  }
  size_ += item.data_size;
  if (size_ >= long_run_size) pack();
}

void Packer::Items::pack_rest_of_run() {
  if (is_in_long_run_ && size_ > 0) pack();
}

void Packer::Items::pack() {
  if (arena_.size() < packer_->large_tree) return start_again();
  const std::span<Node* const> items = lists_.since(first_);
  PackedNodes packed = *packer_->encode(items, std::numeric_limits<std::size_t>::max());
  packed.keyed_count = static_cast<std::uint32_t>(std::ranges::count_if(
      items, [](const Node* item) { return item->as<Item>().key != nullptr; }));
  const Span span = items.front()->span;
  lists_.drop_since(first_);

  const PackedNodes* kept = packer_->keep(arena_, start_, packed);
  auto* stand_in = arena_.make<Item>();
  stand_in->span = span;
  stand_in->packed = kept;
  static_assert(long_run_size + max_data_size <=
                std::numeric_limits<decltype(Item::data_size)>::max());
  stand_in->data_size = static_cast<std::uint16_t>(size_);
  lists_.add(stand_in);
  is_in_long_run_ = true;
  start_again();
}

void Packer::Items::start_again() {
  first_ = lists_.mark();
  start_ = arena_.mark();
  size_ = 0;
}

}  // namespace ember
