// Loop vectorisation.
//
// It takes a counted loop with no guard or branch left in it, which loads consecutive items,
// computes, and stores consecutive items. A copy goes before it that does four passes at once. The
// loop itself does the rest, and always the last, so what follows is unchanged. No value flows
// between passes, so nothing is reordered that could change a bit of any result.
#include "jit/ir/loop.h"
#include "jit/ir/passes.h"

namespace ember::jit {
namespace {

// They must all fit in registers, with some to spare for the scalars.
constexpr std::size_t max_vectors = 12;
constexpr std::size_t max_accesses = 8;
constexpr std::int64_t max_fuel_per_pass = 64;

bool has_vector_form(const Node& node) {
  const Operation operation = node.operation;
  if (operation == Operation::add || operation == Operation::subtract ||
      operation == Operation::bit_and || operation == Operation::bit_or ||
      operation == Operation::bit_xor) {
    return true;
  }
  return node.type == Type::floating &&
         (operation == Operation::multiply || operation == Operation::divide ||
          operation == Operation::square_root);
}

class Vectorizer {
public:
  Vectorizer(Graph& graph, const Loop& loop, const Loop::Counter& counter)
      : graph_(graph), loop_(loop), counter_(counter) {}

  bool is_possible() {
    if (counter_.step != 1 || loop_.blocks.size() != 2 ||
        graph_.block(loop_.entry.header).phis.size() != 1) {
      return false;
    }
    for (const BlockIndex block : loop_.blocks) {
      for (const Ref ref : graph_.block(block).nodes) {
        if (!classify(ref)) return false;
      }
    }
    const auto is_store = [&](Ref ref) { return graph_[ref].operation == Operation::store; };
    return std::any_of(accesses_.begin(), accesses_.end(), is_store) &&
           accesses_.size() <= max_accesses && vectors_.size() <= max_vectors &&
           fuel_per_pass_ <= max_fuel_per_pass;
  }

  void run() {
    Builder ir = Builder::for_editing(graph_);
    const BlockIndex header = loop_.entry.header;
    const BlockIndex join = ir.new_block(root_block);
    const BlockIndex vector_header = ir.new_block(root_block);
    graph_.block(vector_header).kind = Block::Kind::loop_header;

    ir.switch_to(loop_.preheader);
    ir.origin = graph_[fuel_check_].origin;
    graph_.block(loop_.preheader).nodes.pop_back();
    graph_.block(loop_.preheader).arguments.clear();
    const auto [skips, enters] = ir.branch(has_too_few(ir, counter_.first, safe_end(ir)));
    ir.switch_to(enters);
    ir.jump(vector_header, {counter_.first});

    ir.switch_to(vector_header);
    const Ref counter = ir.phi(vector_header, Type::word);
    copy_body(ir, counter);
    ir.origin = graph_[fuel_check_].origin;
    const Ref next = ir.add(counter, Node::lanes);
    const auto [leaves, goes_round] = ir.branch(has_too_few(ir, next, counter_.last));
    ir.switch_to(goes_round);
    charge_fuel(ir, exit_at(next));
    ir.jump(vector_header, {next});

    ir.switch_to(leaves);
    ir.append({.operation = Operation::end_vectors});
    charge_fuel(ir, Node::no_exit);
    ir.jump(join, {next});
    ir.switch_to(skips);
    ir.jump(join, {counter_.first});

    ir.switch_to(join);
    ir.jump(header, {ir.phi(join, Type::word)});
    auto& predecessors = graph_.block(header).predecessors;
    predecessors.pop_back();
    predecessors.front() = join;
    const std::array added = {enters, vector_header, goes_round, leaves, skips, join};
    for (const BlockIndex block : added) graph_.block(block).is_cold = graph_.block(header).is_cold;
    graph_.order.insert(std::find(graph_.order.begin(), graph_.order.end(), header), added.begin(),
                        added.end());
  }

private:
  bool is_vector(Ref ref) const {
    return std::find(vectors_.begin(), vectors_.end(), ref) != vectors_.end();
  }
  // An invariant is broadcast.
  bool can_be_vector(Ref ref) {
    if (ref == no_input || is_vector(ref)) return true;
    if (loop_.is_invariant(ref)) vectors_.push_back(ref);
    return loop_.is_invariant(ref);
  }

  // False if the node rules out vectors.
  bool classify(Ref ref) {
    const Node& node = graph_[ref];
    if (vectors_.size() > max_vectors) return false;
    if (effect_of(node.operation) == Effect::ends_block) return true;
    if (node.operation == Operation::charge_fuel) {
      fuel_per_pass_ += node.immediate;
      if (node.exit == Node::no_exit) return node.inputs[0] == no_input;
      fuel_check_ = ref;
      bool needs_only_counter = true;
      graph_.visit_exit_inputs(ref, [&](Ref value) {
        needs_only_counter &= value == counter_.next || loop_.is_invariant(value);
      });
      const auto is_sunk = [&](const Snapshot::Slot& slot) {
        return graph_.sunk_object(slot.payload) != nullptr;
      };
      const auto& slots = graph_.snapshot_of(ref).slots;
      return needs_only_counter && std::none_of(slots.begin(), slots.end(), is_sunk);
    }
    if (node.operation == Operation::load || node.operation == Operation::store) {
      if (node.width != 8 || node.scale != 8 || !loop_.is_invariant(node.inputs[0]) ||
          loop_.stride_of(node.inputs[1], counter_) != 1 || !can_be_vector(node.inputs[2])) {
        return false;
      }
      accesses_.push_back(ref);
    } else if (loop_.stride_of(ref, counter_)) {
      return true;  // An index, which is computed again where it is used.
    } else if (!has_vector_form(node) || !can_be_vector(node.inputs[0]) ||
               !can_be_vector(node.inputs[1])) {
      return false;
    }
    if (node.operation != Operation::store) vectors_.push_back(ref);
    body_.push_back(ref);
    return true;
  }

  static Test has_too_few(Builder& ir, Ref from, Ref last) {
    return {Condition::below, ir.binary(Operation::subtract, last, from), ir.word(Node::lanes)};
  }

  // The counter's last value, or its first if a store overlaps another access in part: four passes
  // at once would then miss what one of them leaves for the next.
  Ref safe_end(Builder& ir) const {
    List<Ref, max_accesses> addresses;
    for (const Ref access : accesses_) {
      const Node node = graph_[access];
      const Ref index = loop_.evaluate_at(ir, node.inputs[1], counter_, counter_.first);
      const Ref bytes = ir.binary(Operation::multiply, index, ir.word(node.scale));
      addresses.push_back(ir.add(ir.binary(Operation::add, node.inputs[0], bytes), node.immediate));
    }
    Ref end = counter_.last;
    for (std::size_t one = 0; one < accesses_.size(); ++one) {
      for (std::size_t other = 0; other < one; ++other) {
        if (!may_overlap_in_part(graph_[accesses_[one]], graph_[accesses_[other]])) continue;
        const Ref distance = ir.binary(Operation::subtract, addresses[one], addresses[other]);
        const Test overlaps{Condition::below, ir.add(distance, Node::vector_width - 1),
                            ir.word(2 * Node::vector_width - 1)};
        end = ir.select(is_zero(distance), end, ir.select(overlaps, counter_.first, end));
      }
    }
    return end;
  }
  static bool may_overlap_in_part(const Node& one, const Node& other) {
    return (one.operation == Operation::store || other.operation == Operation::store) &&
           (one.inputs[0] != other.inputs[0] || one.inputs[1] != other.inputs[1] ||
            one.immediate != other.immediate);
  }

  void copy_body(Builder& ir, Ref counter) const {
    Map<Ref, Ref> copies;
    const auto vector_for = [&](Ref ref) {
      if (ref == no_input) return ref;
      if (!copies.contains(ref)) {
        copies[ref] = ir.append({.operation = Operation::broadcast,
                                 .type = graph_[ref].type,
                                 .width = Node::vector_width,
                                 .inputs = {ref}});
      }
      return copies[ref];
    };
    for (const Ref ref : body_) {
      Node node = graph_[ref];
      ir.origin = node.origin;
      node.width = Node::vector_width;
      if (node.operation == Operation::load || node.operation == Operation::store) {
        node.inputs[1] = loop_.evaluate_at(ir, node.inputs[1], counter_, counter);
        node.inputs[2] = vector_for(node.inputs[2]);
      } else {
        for (Ref& input : node.inputs) input = vector_for(input);
      }
      const Ref copy = ir.append(node);
      copies[ref] = copy;
    }
  }

  void charge_fuel(Builder& ir, std::uint32_t exit) const {
    ir.append({.operation = Operation::charge_fuel,
               .exit = exit,
               .immediate = Node::lanes * fuel_per_pass_});
  }
  std::uint32_t exit_at(Ref next) const {
    Snapshot snapshot = graph_.snapshot_of(fuel_check_);
    for (Snapshot::Slot& slot : snapshot.slots) {
      if (slot.payload == counter_.next) slot.payload = next;
    }
    return graph_.add_exit_like(graph_[fuel_check_].exit, std::move(snapshot));
  }

  Graph& graph_;
  const Loop& loop_;
  const Loop::Counter counter_;
  List<Ref, 16> body_;     // The nodes to copy.
  List<Ref, 16> vectors_;  // The values that the copy has as vectors.
  List<Ref, max_accesses> accesses_;
  Ref fuel_check_ = no_input;
  std::int64_t fuel_per_pass_ = 0;
};

}  // namespace

void vectorize_loops(Graph& graph) {
  for (const LoopEntry& entry : graph.loops) {
    const auto loop = Loop::find(graph, entry);
    const auto counter = loop ? loop->find_counter() : std::nullopt;
    if (!counter) continue;
    if (Vectorizer vectorizer(graph, *loop, *counter); vectorizer.is_possible()) vectorizer.run();
  }
}

}  // namespace ember::jit
