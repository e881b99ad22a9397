// The code of a walked function, and the answers that error messages and the debug library need
// about it. They match those that the compiler records beside instructions.
#pragma once

#include <optional>

#include "runtime/function.h"
#include "walker/loaded_tree.h"
#include "walker/outline.h"
#include "walker/position.h"

namespace ember {

class TreeCode final : public Code {
public:
  TreeCode(Backend& backend, LoadedTree& tree, const ast::Function& function);

  Span span_at(Position position) const;

  std::string_view name() const override { return function.name; }
  Span current_span(const Frame& frame) const override { return span_at(position_of(frame)); }
  Origin operand_origin(const Frame& frame, int operand) const override;
  Origin callee_origin(const Frame& frame) const override;
  std::string_view local_name(const Frame* frame, int slot) const override;
  std::string_view upvalue_name(int index) const override;
  std::vector<std::uint32_t> active_lines() const override;
  std::size_t extent() const override;
  std::string dump(bool strip) const override;
  int native_depth(const Frame& frame) const override;
  void trace(Marker& marker) override;

  LoadedTree& tree;
  const ast::Function& function;

private:
  Position position_of(const Frame& frame) const;
  const OutlineEntry& entry_of(const ast::Node& node) const;
  Origin named_origin(Position position, int operand) const;

  mutable std::optional<Outline> outline_;
  mutable std::size_t node_count_ = 0;
};

}  // namespace ember
