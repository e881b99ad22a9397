// The samples, summed by their stacks. A signal handler adds to it, so its memory comes from a
// block of its own and never from malloc, and it copies what it needs of code that may be
// collected.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <memory_resource>
#include <set>
#include <span>
#include <string_view>

namespace ember::profiler {

// Milliseconds of each activity, and then bytes.
enum class Measure : std::uint8_t {
  compiled,
  interpreted,
  native,
  collecting,
  compiling,
  allocated
};
inline constexpr std::size_t activity_count = 5;

struct Weights {
  std::uint64_t& operator[](Measure measure) { return amounts[static_cast<std::size_t>(measure)]; }
  std::uint64_t operator[](Measure measure) const {
    return amounts[static_cast<std::size_t>(measure)];
  }
  Weights& operator+=(const Weights& other);
  std::uint64_t time() const;

  std::array<std::uint64_t, activity_count + 1> amounts{};
};

// A function. The tree keeps one copy of each, so those are equal only if their addresses are.
struct Routine {
  enum class Kind : std::uint8_t { script, native, placeholder };
  friend auto operator<=>(const Routine&, const Routine&) = default;

  Kind kind;
  std::uint32_t first_line = 0;
  std::uint32_t ordinal = 0;
  std::string_view name;
  std::string_view chunk_name{};
};

// One frame of a sample.
struct Step {
  const Routine* routine = nullptr;
  std::uint32_t line = 0;  // Only the innermost frame of a script has one.
};

class CallTree {
public:
  struct Node {
    const Node* caller;  // Null for an outermost frame.
    Step step;
    Weights weights{};  // Of the samples that ended here.
  };
  static constexpr std::size_t max_depth = 128;

  // These stand for frames that are not known, or that there is no room for.
  static constexpr Routine outside{Routine::Kind::placeholder, 0, 0, "(outside any script)"};
  static constexpr Routine omitted{Routine::Kind::placeholder, 0, 0, "(other calls)"};

  CallTree();

  const Routine* intern(Routine routine) noexcept;
  // Keeps the text of the step's line, for `line_text` to give without its indentation.
  void keep_line(Step step, std::string_view source) noexcept;
  std::string_view line_text(Step step) const;
  // The outermost step comes first, and there is at least one.
  void add(std::span<const Step> stack, Measure measure, std::uint64_t amount) noexcept;

  template <typename Visit>
  void visit(Visit visit_node) const {
    for (const auto& [key, node] : nodes_) visit_node(node);
  }

private:
  struct Key {
    friend auto operator<=>(const Key&, const Key&) = default;

    const Node* caller;
    const Routine* routine;
    std::uint32_t line;
  };

  std::string_view copy(std::string_view text);
  // Null if it is new and the tree has `most_nodes`.
  Node* find_node(const Node* caller, std::span<const Step> steps, std::size_t most_nodes);

  std::unique_ptr<std::byte[]> block_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::set<Routine> routines_{&memory_};
  std::pmr::map<std::pair<const Routine*, std::uint32_t>, std::string_view> lines_{&memory_};
  std::pmr::map<Key, Node> nodes_{&memory_};
  Node* omitted_node_;
};

}  // namespace ember::profiler
