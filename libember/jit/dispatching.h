// Translating one case for each shape, or other object, that an instruction has met.
#pragma once

#include "jit/translator.h"

namespace ember::jit {

template <typename Item, typename Case>
void Translator::dispatch(Ref subject, const std::vector<Item*>& items, Case translate_case) {
  Paths done;
  for (Item* item : items) {
    Paths others;
    const Test matches{Condition::equal, subject, item != nullptr ? object(item) : builder_.zero()};
    item == items.back() ? guard(matches) : divert(!matches, others);
    if (!path_.dead) translate_case(item);
    join(done);
    merge(std::move(others));
  }
  merge(std::move(done));
}

template <typename Dictionaries, typename Case>
void Translator::by_storage(Ref table, Dictionaries dictionaries, const std::vector<Shape*>& shapes,
                            Case translate_case) {
  const Ref shape = load_member(Memory::shape, table, offsetof(Table, shape));
  const auto by_shape = [&] { dispatch(shape, shapes, translate_case); };
  const FieldCache* cache = linked().cache;
  if (cache == nullptr || !cache->saw_dictionary || builder_.constant_of(shape)) return by_shape();
  if_else(is_dictionary(table), dictionaries, by_shape);
}

}  // namespace ember::jit
