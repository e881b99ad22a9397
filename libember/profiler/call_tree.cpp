#include "profiler/call_tree.h"

#include <algorithm>
#include <numeric>

#include "support/text.h"

namespace ember::profiler {
namespace {

constexpr std::size_t max_routines = 20'000;
constexpr std::size_t max_name_length = 100;
constexpr std::size_t max_chunk_name_length = 400;
constexpr std::size_t max_line_length = 60;
constexpr std::size_t max_lines = 50'000;
constexpr std::size_t max_searched_source = std::size_t{4} << 20;
// Past the first, a new stack keeps only its innermost frames. Past the second, it keeps none.
constexpr std::size_t max_nodes_for_whole_stacks = 200'000;
constexpr std::size_t max_nodes = 250'000;

// With these limits the block cannot run out. Pages that nothing reaches stay untouched.
constexpr std::size_t container_overhead = 96;
constexpr std::size_t block_size = max_routines * (sizeof(Routine) + max_name_length +
                                                   max_chunk_name_length + container_overhead) +
                                   max_lines * (max_line_length + container_overhead) +
                                   max_nodes * (sizeof(CallTree::Node) + container_overhead);

}  // namespace

Weights& Weights::operator+=(const Weights& other) {
  std::ranges::transform(amounts, other.amounts, amounts.begin(), std::plus<>());
  return *this;
}

std::uint64_t Weights::time() const {
  return std::accumulate(amounts.begin(), amounts.begin() + activity_count, std::uint64_t{0});
}

CallTree::CallTree()
    : block_(std::make_unique_for_overwrite<std::byte[]>(block_size)),
      memory_(block_.get(), block_size, std::pmr::null_memory_resource()),
      omitted_node_(find_node(nullptr, std::array{Step{&omitted}}, max_nodes)) {}

std::string_view CallTree::copy(std::string_view text) {
  if (text.empty()) return {};
  auto* copied = static_cast<char*>(memory_.allocate(text.size(), 1));
  return {copied, text.copy(copied, text.size())};
}

const Routine* CallTree::intern(Routine routine) noexcept {
  routine.name = routine.name.substr(0, max_name_length);
  routine.chunk_name = routine.chunk_name.substr(0, max_chunk_name_length);
  if (const auto known = routines_.find(routine); known != routines_.end()) return &*known;
  if (routines_.size() == max_routines) return &omitted;
  routine.name = copy(routine.name);
  routine.chunk_name = copy(routine.chunk_name);
  return &*routines_.insert(routine).first;
}

void CallTree::keep_line(Step step, std::string_view source) noexcept {
  const std::pair key(step.routine, step.line);
  if (step.line == 0 || lines_.size() == max_lines || lines_.contains(key)) return;
  std::string_view text = without_byte_order_mark(source).substr(0, max_searched_source);
  for (std::uint32_t line = 1; line < step.line && !text.empty(); ++line)
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  text = text.substr(0, max_line_length);
  lines_.emplace(key, copy(text.substr(0, text.find_first_of("\r\n"))));
}

std::string_view CallTree::line_text(Step step) const {
  const auto found = lines_.find({step.routine, step.line});
  return found != lines_.end() ? found->second : "";
}

CallTree::Node* CallTree::find_node(const Node* caller, std::span<const Step> steps,
                                    std::size_t most_nodes) {
  Node* node = nullptr;
  for (const Step& step : steps) {
    const Key key{caller, step.routine, step.line};
    auto place = nodes_.lower_bound(key);
    if (place == nodes_.end() || place->first != key) {
      if (nodes_.size() >= most_nodes) return nullptr;
      place = nodes_.emplace_hint(place, key, Node{caller, step});
    }
    caller = node = &place->second;
  }
  return node;
}

void CallTree::add(std::span<const Step> stack, Measure measure, std::uint64_t amount) noexcept {
  Node* node = find_node(nullptr, stack, max_nodes_for_whole_stacks);
  // A native function needs its caller, which has the line.
  const std::size_t kept = stack.back().line == 0 && stack.size() > 1 ? 2 : 1;
  if (node == nullptr) node = find_node(omitted_node_, stack.last(kept), max_nodes);
  (node != nullptr ? node : omitted_node_)->weights[measure] += amount;
}

}  // namespace ember::profiler
