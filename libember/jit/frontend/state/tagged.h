// A Lua value in the IR, and the tests on its type.
#pragma once

#include <cstddef>

#include "jit/ir/builder.h"
#include "runtime/value.h"

namespace ember::jit {

// The payload is a double only where the value is surely a float, and may be a word even then.
struct Tagged {
  friend bool operator==(const Tagged&, const Tagged&) = default;
  Ref tag;
  Ref payload;
};

static_assert(tag_count <= small_constant_count);
constexpr Ref tag_node(Tag tag) { return small_constant(static_cast<int>(tag)); }
constexpr Tagged tagged(Tag tag, Ref payload) { return {tag_node(tag), payload}; }
inline constexpr Tagged nil = tagged(Tag::nil, zero);

constexpr Test is(Tagged value, Tag tag) { return {Condition::equal, value.tag, tag_node(tag)}; }
constexpr Test is_truthy(Tagged value) {
  return {Condition::less, tag_node(Tag::boolean_false), value.tag};
}
constexpr Type payload_type(Tag tag) { return tag == Tag::floating ? Type::floating : Type::word; }

inline std::optional<Tag> known_tag(const Builder& ir, Ref tag) {
  const auto known = ir.constant_of(tag);
  return known ? std::optional(static_cast<Tag>(*known)) : std::nullopt;
}

// A bit for each tag that a node may be, judging by the constants that flow into it.
inline constexpr unsigned any_tag = ~0U;
constexpr unsigned tag_bit(Tag tag) { return 1U << static_cast<int>(tag); }
inline constexpr unsigned number_tags = tag_bit(Tag::integer) | tag_bit(Tag::floating);
unsigned possible_tags(const Builder& ir, Ref tag, Ref ignored = no_input, int depth = 0);

// Whether it is an allocation, or a phi that the first of its paths gives one.
bool may_be_new_object(const Graph& graph, Ref payload, int depth = 0);

// The size of so many values, in bytes.
constexpr std::int64_t values_size(int count) { return count * std::int64_t{sizeof(Value)}; }

// These take the address of a Value.
inline Ref load_tag(Builder& ir, Address address) {
  return ir.load(address + offsetof(Value, tag), 1);
}
inline Tagged load_value(Builder& ir, Address address) {
  return {load_tag(ir, address), ir.load(address)};
}
// `old_tag` is the tag that is known to be there already.
inline void store_value(Builder& ir, Address address, Tagged value, OptionalRef old_tag = {}) {
  const auto tag = known_tag(ir, value.tag);
  if (!tag || Value(*tag, 0).has_payload()) ir.store(address, value.payload);
  if (ir.resolve(old_tag) != ir.resolve(value.tag))
    ir.store(address + offsetof(Value, tag), value.tag, 1);
}

}  // namespace ember::jit
