// Searching a shape or a dictionary in IR, as Shape::find and Dictionary::find do in C++. Each
// search gives the address of a value. tests/unit/jit/runtime_rules_test.cpp holds the two to each
// other.
#include "jit/frontend/expansion.h"
#include "jit/frontend/state/tagged.h"
#include "jit/helpers.h"
#include "vm/semantics.h"

namespace ember::jit {
namespace {

Ref load_dictionary(Builder& ir, Ref table) {
  return ir.load({table, offsetof(Table, dictionary)});
}
Ref load_bucket_mask(Builder& ir, Ref dictionary) {
  return ir.load({dictionary, offsetof(Dictionary, bucket_mask)}, 4);
}

Test is_dictionary(Builder& ir, Ref table) {
  return {Condition::shares_bits, ir.load({table, offsetof(Object, flags)}, 1),
          ir.word(Table::uses_dictionary)};
}

void give_nil_unless(Expansion& expansion, Test test) {
  expansion.unless(test, [&] { expansion.give(expansion.ir.word(&nil_value)); });
}

const Value* search_migrating(Workspace& /*workspace*/, Dictionary* dictionary, std::uint64_t tag,
                              std::uint64_t payload) noexcept {
  const Value key(static_cast<Tag>(tag), payload);
  const Entry* entry = dictionary->find(key.tag, key.payload, dictionary->hash_of(key));
  return entry != nullptr ? &entry->value : &nil_value;
}

void search_dictionary(Expansion& expansion, Ref dictionary, Ref hash, Tagged key) {
  Builder& ir = expansion.ir;
  constexpr int bucket_size = sizeof(std::uint32_t);
  const Ref bucket = ir.binary(Operation::bit_and, load_bucket_mask(ir, dictionary), hash);
  const Ref capacity = ir.load({dictionary, offsetof(Dictionary, capacity)}, 4);
  const Ref past_entries =
      ir.binary(Operation::multiply, capacity, ir.word(sizeof(Entry) / bucket_size));
  const Address first_link{dictionary, sizeof(Dictionary),
                           ir.binary(Operation::add, past_entries, bucket), bucket_size};

  // A link is one more than the index of its entry.
  const Ref link = expansion.loop(ir.load(first_link, bucket_size));
  expansion.unless(!is_zero(link), [&] {
    expansion.unless(is_zero(ir.load({dictionary, offsetof(Dictionary, is_migrating)}, 1)), [&] {
      expansion.give(ir.append({.operation = Operation::call,
                                .type = Type::word,
                                .inputs = {dictionary, key.tag, key.payload},
                                .immediate = reinterpret_cast<std::int64_t>(search_migrating)}));
    });
    expansion.give(ir.word(&nil_value));
  });
  const Ref entry =
      ir.add(ir.binary(Operation::add, ir.binary(Operation::multiply, link, ir.word(sizeof(Entry))),
                       dictionary),
             std::int64_t{sizeof(Dictionary)} - std::int64_t{sizeof(Entry)});
  const auto try_next = [&] { expansion.repeat(link, ir.load({entry, offsetof(Entry, next)}, 4)); };
  expansion.unless({Condition::equal, ir.load({entry, offsetof(Entry, key_payload)}), key.payload},
                   try_next);
  expansion.unless({Condition::equal, ir.load({entry, offsetof(Entry, key_tag)}, 1), key.tag},
                   try_next);
  expansion.give(entry);
}

// Members are loaded where they are needed, since a register is dearer than a load.
void search_shape(Expansion& expansion, Ref table, Ref name, Ref hash) {
  static_assert(sizeof(KeyList) == sizeof(void*));
  Builder& ir = expansion.ir;
  const Ref shape = ir.load({table, offsetof(Table, shape)});
  const Ref unmasked = expansion.loop(hash);
  const Ref place =
      ir.binary(Operation::bit_and, unmasked, ir.load({shape, offsetof(Shape, index_mask)}, 1));
  // The index holds each slot plus one.
  const Ref number = ir.load({ir.load({shape, offsetof(Shape, index)}), 0, place}, 1);
  give_nil_unless(expansion, !is_zero(number));
  const Ref key = ir.load({ir.load({shape, offsetof(Shape, keys)}), 0, number, sizeof(void*)});
  expansion.unless({Condition::equal, key, name},
                   [&] { expansion.repeat(unmasked, ir.add(place, 1)); });
  give_nil_unless(expansion,
                  {Condition::at_most, number, ir.load({shape, offsetof(Shape, count)}, 1)});
  const Ref before_slots = ir.add(ir.load({table, offsetof(Table, slots)}), -values_size(1));
  expansion.give(ir.binary(Operation::add,
                           ir.binary(Operation::multiply, number, ir.word(sizeof(Value))),
                           before_slots));
}

// As Dictionary::hash_payload does.
Ref hash_payload(Builder& ir, Ref dictionary, Ref payload, bool is_object) {
  const auto high_half = [&](Ref word) {
    return ir.binary(Operation::shift_right, word, ir.word(32));
  };
  const Ref bits = ir.binary(Operation::shift_right, payload,
                             ir.word(is_object ? Dictionary::address_zeros : 0));
  const Ref above_bucket = ir.binary(Operation::bit_or,
                                     ir.binary(Operation::bit_and, load_bucket_mask(ir, dictionary),
                                               ir.word(Dictionary::least_huge_buckets - 1)),
                                     bits);
  const Ref product = ir.binary(Operation::multiply, above_bucket,
                                ir.load({dictionary, offsetof(Dictionary, seed)}, 4));
  const Ref scrambled =
      ir.binary(Operation::multiply, ir.binary(Operation::bit_xor, high_half(product), product),
                ir.word(static_cast<std::int64_t>(Dictionary::scrambler)));
  return ir.binary(Operation::add, high_half(scrambled), bits);
}

}  // namespace

void expand_find_entry(Expansion& expansion, const Node& node) {
  search_dictionary(expansion, node.inputs[0], node.inputs[2], tagged(Tag::string, node.inputs[1]));
}

void expand_find_name(Expansion& expansion, const Node& node) {
  Builder& ir = expansion.ir;
  const Ref table = node.inputs[0];
  const Ref name = node.inputs[1];
  const Ref hash = node.inputs[2];
  expansion.unless(!is_dictionary(ir, table), [&] {
    search_dictionary(expansion, load_dictionary(ir, table), hash, tagged(Tag::string, name));
  });
  search_shape(expansion, table, name, hash);
}

void expand_find_key(Expansion& expansion, const Node& node) {
  Builder& ir = expansion.ir;
  const Ref table = node.inputs[0];
  const Tagged key{node.inputs[1], node.inputs[2]};
  give_nil_unless(expansion, is_dictionary(ir, table));
  const Ref dictionary = load_dictionary(ir, table);
  search_dictionary(expansion, dictionary,
                    hash_payload(ir, dictionary, key.payload, node.immediate != 0), key);
}

}  // namespace ember::jit
