// Load forwarding and alias analysis.
#include "jit/frontend/state/known_memory.h"

#include <algorithm>
#include <bitset>
#include <utility>

namespace ember::jit {
namespace {

// Facts are searched one by one, and copied at each branch.
constexpr std::size_t max_facts = 80;

// Whether two words are surely different: different constants, or one node plus different ones.
bool are_distinct(const Graph& graph, OptionalRef first, OptionalRef second) {
  if (!first || !second) return false;
  const auto [first_variable, first_offset] = graph.split_offset(*first);
  const auto [second_variable, second_offset] = graph.split_offset(*second);
  return first_variable == second_variable && first_offset != second_offset;
}

}  // namespace

int KnownMemory::class_number(const Place& place) const {
  if (place.kind != Memory::field) return static_cast<int>(place.kind);
  assert(shared_->ir.graph.is_constant(*place.key));
  return shared_->field_classes.class_of(shared_->ir.graph[*place.key].immediate);
}

std::optional<Tagged> KnownMemory::value_at(const Place& place, Assumption excused) const {
  const Builder& ir = shared_->ir;
  const Place wanted{place.kind, ir.resolve(place.object), place.key};
  Budget::spend(facts_.size() / 2);
  for (const Fact& fact : facts_) {
    if (fact.place != wanted) continue;
    if (fact.assumption != excused) shared_->relied_on[fact.assumption] = true;
    return Tagged{ir.resolve(fact.value.tag), ir.resolve(fact.value.payload)};
  }
  return std::nullopt;
}

void KnownMemory::note(const Place& place, Tagged value, Assumption assumption) {
  const auto number = static_cast<std::uint8_t>(class_number(place));
  shared_->read |= MemorySet{1} << number;
  if (!shared_->ir.optimizations.has(Optimization::load_forwarding)) return;
  if (facts_.size() == max_facts) facts_.erase(facts_.begin(), facts_.begin() + max_facts / 4);
  const Place resolved{place.kind, shared_->ir.resolve(place.object), place.key};
  facts_.push_back({resolved, value, value, number, assumption});
}

void KnownMemory::note_load(const Place& place, Tagged value) {
  for (const Ref half : {value.tag, value.payload}) {
    if (Node& node = shared_->ir.graph[half]; node.operation == Operation::load)
      node.alias_class = static_cast<std::uint8_t>(class_number(place));
  }
  note(place, value);
}

KnownMemory::Assumption KnownMemory::new_assumption() {
  if (!std::in_range<Assumption>(shared_->relied_on.size())) throw OverBudget{};
  shared_->relied_on.push_back(false);
  return static_cast<Assumption>(shared_->relied_on.size() - 1);
}

bool KnownMemory::may_alias(Ref first, Ref second) const {
  const Graph& graph = shared_->ir.graph;
  if (first == second || !shared_->ir.optimizations.has(Optimization::alias_analysis)) return true;
  // Nodes are numbered as they are made, and a new object is none of those that were known before.
  const auto is_new = [&](Ref ref) { return graph[ref].operation == Operation::allocate; };
  const auto has_identity = [&](Ref ref) { return is_new(ref) || graph.is_constant(ref); };
  if (is_new(std::max(first, second)) || (has_identity(first) && has_identity(second)))
    return false;
  return !are_distinct(graph, word_at({Memory::shape, first}), word_at({Memory::shape, second}));
}

void KnownMemory::write(const Place& place, Tagged value) {
  invalidate(place);
  note(place, value);
}

void KnownMemory::invalidate(const Place& place) {
  assert(place.kind != Memory::immutable);
  const Ref object = shared_->ir.resolve(place.object);
  // All are judged before any goes, since judging one consults the shapes among the others.
  std::bitset<max_facts> is_stale;
  Budget::spend(facts_.size());
  for (std::size_t index = 0; index < facts_.size(); ++index) {
    const Place& known = facts_[index].place;
    is_stale[index] = known.kind == place.kind &&
                      !are_distinct(shared_->ir.graph, known.key, place.key) &&
                      may_alias(known.object, object);
  }
  std::size_t kept = 0;
  for (std::size_t index = 0; index < facts_.size(); ++index) {
    if (!is_stale[index]) facts_[kept++] = facts_[index];
  }
  facts_.erase(facts_.begin() + static_cast<std::ptrdiff_t>(kept), facts_.end());

  const MemorySet written = class_of(place);
  shared_->written |= written;
  if (shared_->listener != nullptr) shared_->listener->wrote(written, object);
}

void KnownMemory::clobber(MemorySet classes) {
  forget(classes);
  shared_->written |= classes;
  if (shared_->listener != nullptr) shared_->listener->wrote(classes, {});
}

MemorySet KnownMemory::known_classes() const {
  MemorySet classes = 0;
  for (const Fact& fact : facts_) classes |= MemorySet{1} << fact.class_number;
  return classes;
}

void KnownMemory::forget(MemorySet classes) {
  Budget::spend(facts_.size());
  std::erase_if(facts_, [&](const Fact& fact) { return (classes >> fact.class_number & 1) != 0; });
}

void KnownMemory::keep_common_with(const KnownMemory& other) {
  // What two paths share they mostly learnt before they parted, and so in the same order. Each
  // search therefore starts where the last one ended.
  const Vector<Fact>& theirs = other.facts_;
  auto rest = theirs.begin();
  std::size_t kept = 0;
  for (Fact fact : facts_) {
    const auto agrees = [&](const Fact& their) {
      return their.place == fact.place && their.assumption == fact.assumption &&
             (their.value == fact.value || their.unresolved == fact.unresolved);
    };
    auto found = std::find_if(rest, theirs.end(), agrees);
    Budget::spend(found - rest + 1);
    if (found != theirs.end()) {
      rest = found + 1;
    } else if (found = std::find_if(theirs.begin(), rest, agrees); found == rest) {
      continue;
    }
    if (found->value != fact.value) fact.value = fact.unresolved;
    if (found->unresolved != fact.unresolved) fact.unresolved = fact.value;
    facts_[kept++] = fact;
  }
  facts_.erase(facts_.begin() + static_cast<std::ptrdiff_t>(kept), facts_.end());
}

void KnownMemory::resolve() {
  const Builder& ir = shared_->ir;
  Budget::spend(facts_.size());
  for (Fact& fact : facts_)
    fact.value = {ir.resolve(fact.value.tag), ir.resolve(fact.value.payload)};
}

}  // namespace ember::jit
