// Restating facts in terms of a loop's phis.
#include "jit/frontend/state/carried_facts.h"

namespace ember::jit {
namespace {

using Term = CarriedFact::Term;

constexpr std::size_t max_carried_facts = 32;
constexpr std::int64_t max_key_distance = 2;

// The phi that starts as this new object.
std::optional<Term> object_term(const Graph& graph, Ref object, const List<Ref>& arguments) {
  const auto found = std::find(arguments.begin(), arguments.end(), object);
  if (found == arguments.end() || !may_be_new_object(graph, object)) return std::nullopt;
  return Term{.phi = found - arguments.begin()};
}

// The last phi that starts next to this index, since a loop's variable follows its hidden counter.
std::optional<Term> index_term(const Graph& graph, Ref index, const List<Ref>& arguments) {
  const auto [variable, offset] = graph.split_offset(index);
  for (std::size_t phi = arguments.size(); phi-- > 0;) {
    const auto [start, start_offset] = graph.split_offset(arguments[phi]);
    const auto distance = static_cast<std::int64_t>(static_cast<Unsigned>(offset) - start_offset);
    if (graph[arguments[phi]].type == Type::word && start == variable && distance != 0 &&
        distance >= -max_key_distance && distance <= max_key_distance) {
      return Term{.phi = phi, .offset = distance};
    }
  }
  return std::nullopt;
}

Place place_of(Builder& ir, const CarriedFact& fact, const List<Ref>& values) {
  const auto evaluate = [&](const Term& term) -> OptionalRef {
    if (!term.phi) return term.fixed;
    return term.offset == 0 ? values[*term.phi] : ir.add(values[*term.phi], term.offset);
  };
  return {fact.kind, *evaluate(fact.object), evaluate(fact.key)};
}

}  // namespace

void CarriedFacts::choose(Builder& ir, KnownMemory& memory, BlockIndex header, List<Ref>& arguments,
                          MemorySet allowed, MemorySet written) {
  const Graph& graph = ir.graph;
  const List<Ref> variables = arguments;
  for (auto fact = memory.facts().rbegin(); fact != memory.facts().rend(); ++fact) {
    const Place& place = fact->place;
    const MemorySet memory_class = MemorySet{1} << fact->class_number;
    const auto tag = known_tag(ir, fact->value.tag);
    if (!tag || (allowed & memory_class) == 0) continue;
    const auto carry = [&](const Term& object, const Term& key, bool varies) {
      auto value = facts_.size() < max_carried_facts ? memory.value_at(place) : std::nullopt;
      if (!value || value->tag != tag_node(*tag)) return;
      if (varies && Value(*tag, 0).has_payload()) {
        arguments.push_back(ir.as_type(payload_type(*tag), value->payload));
        value->payload = ir.phi(header, payload_type(*tag));
        ir.graph[value->payload].is_evidence = !holds_script_values(place.kind);
      } else if (!graph.is_constant(value->payload)) {
        return;
      }
      facts_.push_back({place.kind, memory_class, object, key, *value, memory.new_assumption()});
    };
    const bool is_value = holds_script_values(place.kind);
    if (const auto object = object_term(graph, place.object, variables)) {
      carry(*object, {place.key}, is_value);
    } else if ((written & memory_class) != 0 && (is_value || place.kind == Memory::length)) {
      const auto index =
          (memory_class & all_items) != 0 ? index_term(graph, *place.key, variables) : std::nullopt;
      if (index) carry({place.object}, *index, true);
      if (!index || graph.is_constant(*place.key)) carry({place.object}, {place.key}, true);
    }
  }
}

void CarriedFacts::assume(Builder& ir, KnownMemory& memory, BlockIndex header) const {
  const List<Ref> phis = ir.graph.block(header).phis;
  for (const CarriedFact& fact : facts_)
    memory.note(place_of(ir, fact, phis), fact.value, fact.assumption);
}

List<const CarriedFact*> CarriedFacts::pass_on(Builder& ir, const KnownMemory& memory,
                                               List<Ref>& arguments) const {
  List<const CarriedFact*> broken;
  for (const CarriedFact& fact : facts_) {
    const auto value = memory.value_at(place_of(ir, fact, arguments), fact.assumption);
    const bool has_phi = !ir.graph.is_constant(fact.value.payload);
    const bool holds =
        value && value->tag == fact.value.tag && (has_phi || value->payload == fact.value.payload);
    if (!holds) broken.push_back(&fact);
    if (has_phi)
      arguments.push_back(
          ir.as_type(ir.graph[fact.value.payload].type, holds ? value->payload : zero));
  }
  return broken;
}

}  // namespace ember::jit
