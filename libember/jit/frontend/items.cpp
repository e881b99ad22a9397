// These follow Table::get_item and Table::set_item, for the cases that the interpreter has met.
#include "jit/frontend/items.h"

#include "jit/frontend/numbers.h"
#include "jit/frontend/type_prediction.h"

namespace ember::jit {
namespace {

// What the current instruction may take for granted about the arrays that it meets.
ItemSite expectations(const Walk& walk) {
  ItemSite site = walk.here.feedback().item;
  if (site.types == 0 || walk.here.has_failed(Speculation::item_types) ||
      !walk.may(Optimization::typed_items)) {
    site.types = item_type::any;
    site.widened = true;
  }
  return site;
}

void expect_types(Walk& walk, Ref table, ItemTypes types) {
  if (types == item_type::any) return;
  walk.guards.require({Condition::shares_no_bits, item_types_of(walk, table),
                       walk.ir.word(item_type::any & ~types)},
                      Speculation::item_types);
}

// Guards the index and the array's types, so that the item has one of those.
void expect_item_of(Walk& walk, Ref table, Ref index, ItemTypes types) {
  const bool has_zero = (types & item_type::no_zero) == 0;
  const bool may_be_nil = (types & item_type::hole) != 0;
  expect_types(walk, table, types);
  if (known_item(walk, table, index) && (has_zero || may_be_nil)) return;
  walk.guards.require(has_zero || may_be_nil ? in_array_or_zero(walk, table, index)
                                             : in_array(walk, table, index));
}

// The set to guard for. It claims no more than is of use, since any claim may prove wrong.
ItemTypes useful_types(const Walk& walk, const ItemSite& site, Ref index, bool writes) {
  ItemTypes types = site.types;
  if (walk.ir.constant_of(index) > 0) {
    types |= item_type::no_zero;
  } else if (site.met_zero && (types & item_type::no_zero) != 0) {
    types |= item_type::hole;  // Only its tag can tell whether item 0 is there.
  }
  const ItemTypes values = types & ~(item_type::no_zero | item_type::hole);
  if (values == item_type::boolean || (item_type::only_tag(types) && values != item_type::string))
    return types;
  if (!writes) return item_type::any;
  // A store gains from knowing that it replaces no table, and no nil.
  return types | ((types & item_type::objects) != 0
                      ? item_type::any & ~(item_type::no_zero | item_type::hole)
                      : 0);
}

Test is_just_past_items(Walk& walk, Ref table, Ref index) {
  return {Condition::equal, walk.ir.add(index, -1), length_of(walk, table)};
}

// The value is not nil, and the array has only `types`.
void replace_item(Walk& walk, Ref table, Ref index, Tagged value, ItemTypes types, bool widens) {
  if (const auto tag = item_type::only_tag(types)) {
    value = tagged(*tag, walk.guards.expect(value, *tag, Speculation::item_types));
  } else if (const Ref added = item_type_of(walk, value); widens) {
    walk.guards.require({Condition::shares_bits, added, walk.ir.word(types)},
                        Speculation::item_types);
    widen_items(walk, table, added);
  } else {
    walk.guards.require({Condition::shares_bits, item_types_of(walk, table), added},
                        Speculation::item_types);
  }
  write_item(walk, table, index, value, types);
}

// For an instruction that has met only items that were there, and values that were not nil.
void set_present_item(Walk& walk, Ref table, Ref index, Tagged value) {
  const ItemSite site = expectations(walk);
  const auto old = known_item(walk, table, index);
  if (old && known_tag(walk, value) > Tag::nil && known_tag(walk, *old) == known_tag(walk, value))
    return write_item(walk, table, index, value);
  const ItemTypes types = useful_types(walk, site, index, true);
  expect_item_of(walk, table, index, types);
  if (!item_type::only_tag(types)) walk.guards.require(!is(value, Tag::nil));
  if ((types & item_type::hole) != 0)
    walk.guards.require(!is(old ? *old : load_item(walk, table, index), Tag::nil));
  replace_item(walk, table, index, value, types, site.widened);
}

// For an index from 1 to the length, where either value may be nil.
void set_inside_items(Walk& walk, Ref table, Ref index, Tagged value, Paths& others) {
  ControlFlow& flow = walk.flow;
  const ItemSite site = expectations(walk);
  const ItemTypes types = useful_types(walk, site, index, true) | item_type::no_zero;
  expect_types(walk, table, types);
  Paths clears;
  site.cleared ? flow.divert(is(value, Tag::nil), clears)
               : walk.guards.require(!is(value, Tag::nil));
  if ((types & item_type::hole) != 0 && flow.is_reachable()) {
    // Not a remembered load: `next` sets this flag, and counts as writing nothing.
    const Test skips{Condition::shares_bits, walk.ir.load({table, offsetof(Object, flags)}, 1),
                     walk.ir.word(Table::skips_holes)};
    walk.here.has_failed(Speculation::usual_range)
        ? flow.divert(skips, others)
        : walk.guards.require(!skips, Speculation::usual_range);
  }
  if (flow.is_reachable()) replace_item(walk, table, index, value, types, site.widened);
  flow.or_else(clears, [&] {
    flow.if_else(
        {Condition::equal, index, length_of(walk, table)},
        [&] { remove_last_item(walk, table, types); },
        [&] { clear_item(walk, table, index, types); });
  });
}

// For an index that is neither 0 nor in the array part.
void set_outside_items(Walk& walk, Ref table, Ref index, Tagged value, Paths& others) {
  ControlFlow& flow = walk.flow;
  const VmInstruction& feedback = walk.here.feedback();
  const Test appends = is_just_past_items(walk, table, index);
  if (!feedback.has_seen(seen::sparse)) {
    walk.guards.require(appends);
    return append_item(walk, table, value, Speculation::feedback);
  }
  const Tagged key = tagged(Tag::integer, index);
  if (!feedback.has_seen(seen::insertion | seen::gap)) {
    Paths absent;
    replace_value(walk, table, find_key(walk, table, key), value, absent);
    return flow.or_else(absent, [&] { walk.guards.exit(); });
  }
  Paths done;
  if (!is_surely(walk, is(value, Tag::nil))) {
    Paths elsewhere;
    flow.divert(!appends, elsewhere);
    flow.divert(is(value, Tag::nil), others);
    flow.divert(has_flag(walk, table, Table::has_sparse_items), others);
    flow.divert(is_full(walk, table), others);
    if (flow.is_reachable()) append_item(walk, table, value, Speculation::feedback);
    flow.suspend(done);
    flow.resume(elsewhere);
  }
  if (flow.is_reachable()) replace_value(walk, table, find_key(walk, table, key), value, others);
  flow.merge(done);
}

}  // namespace

// No dictionary has a key that belongs in the array part, so a search for one gives nil.
Tagged raw_item(Walk& walk, Ref table, Ref index) {
  Builder& ir = walk.ir;
  const Test is_item = in_array_or_zero(walk, table, index);
  const Tagged item = load_item(walk, table, ir.select(is_item, index, zero));
  const Tagged field = load_value(ir, {find_key(walk, table, tagged(Tag::integer, index))});
  return {ir.select(is_item, item.tag, field.tag), ir.select(is_item, item.payload, field.payload)};
}

void lower_get_item(Walk& walk, Ref table, Ref index) {
  const VmInstruction& feedback = walk.here.feedback();
  const auto give = [&](Tagged value) { assign(walk, walk.here.instruction().a, value); };
  const Tagged key = tagged(Tag::integer, index);
  if (!feedback.has_seen(seen::gap | seen::sparse)) {
    const ItemTypes types = known_item(walk, table, index)
                                ? item_type::any
                                : useful_types(walk, expectations(walk), index, false);
    expect_item_of(walk, table, index, types);
    const Tagged item = read_item(walk, table, index, types);
    if ((types & item_type::hole) != 0) {
      // The check for a number rules out nil too.
      const bool is_number =
          !walk.here.has_failed(Speculation::predicted_type) &&
          kinds_at_next_use(walk, walk.here.offset(), walk.here.instruction().a) == seen::number;
      is_number ? expect_number(walk, item, Speculation::predicted_type)
                : walk.guards.require(!is(item, Tag::nil));
    }
    return give(item);
  }
  if (feedback.has_seen(seen::metamethod)) {
    Paths absent;
    walk.flow.divert(!in_array_or_zero(walk, table, index), absent);
    const Tagged item = read_item(walk, table, index);
    walk.flow.divert(is(item, Tag::nil), absent);
    give(item);
    return walk.flow.or_else(absent, [&] { give(get_by_helper(walk, table, key)); });
  }
  walk.guards.require(lacks(walk, metatable_of(walk, table), Metamethod::index));
  walk.flow.if_else(
      in_array_or_zero(walk, table, index), [&] { give(read_item(walk, table, index)); },
      [&] {
        give(is_surely(walk, is_just_past_items(walk, table, index))
                 ? nil
                 : load_value(walk.ir, {find_key(walk, table, key)}));
      });
}

void lower_set_item(Walk& walk, Ref table, Ref index, Tagged value) {
  ControlFlow& flow = walk.flow;
  const VmInstruction& feedback = walk.here.feedback();
  if (!feedback.has_seen(seen::gap | seen::sparse))
    return set_present_item(walk, table, index, value);

  walk.guards.require(lacks(walk, metatable_of(walk, table), Metamethod::new_index));
  // A case that has not been met is left to the guard that the index appends, or to the helper.
  Paths inside;
  Paths at_zero;
  Paths others;
  if (feedback.item.types != 0 || feedback.has_seen(seen::sparse))
    flow.divert(in_array(walk, table, index), inside);
  if (feedback.item.met_zero) flow.divert(is_zero(index), at_zero);
  if (flow.is_reachable()) set_outside_items(walk, table, index, value, others);
  flow.or_else(inside, [&] { set_inside_items(walk, table, index, value, others); });
  flow.or_else(at_zero, [&] {
    feedback.item.cleared ? flow.divert(is(value, Tag::nil), others)
                          : walk.guards.require(!is(value, Tag::nil));
    if (flow.is_reachable()) set_item_zero(walk, table, value);
  });
  flow.or_else(others, [&] { set_by_helper(walk, table, tagged(Tag::integer, index), value); });
}

}  // namespace ember::jit
