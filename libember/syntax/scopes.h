// The resolver's bookkeeping: which variables and labels are visible, in the functions and blocks
// that are open. resolver.cpp walks the tree and tells this class what it meets.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/diagnostic.h"
#include "syntax/ast.h"

namespace ember {

class Scopes {
public:
  Scopes(ast::Chunk& chunk, std::vector<Diagnostic>& errors);

  // In scopes.cpp.
  void open_function(ast::Function& function);
  void close_function();
  void open_block(ast::Block& block);
  void close_block();
  void declare(ast::Variable& variable);
  // The hidden slots of a `for`, which go out of scope in `close_loop`.
  void open_loop(Span span, int hidden_slots, bool last_is_closed);
  void close_loop();
  // Returns the variable that the name denotes; null for a global and for the outermost _ENV.
  ast::Variable* bind(ast::Name& name);

  const ast::Function& function() const { return *functions_.back().node; }
  int function_depth() const { return static_cast<int>(functions_.size()); }
  bool has_variable_to_close() const;
  Diagnostic& report(Span span, std::string message, std::optional<Lookahead> lookahead = {});

  // In scopes_jumps.cpp.
  void add_break(ast::Break& jump);
  void add_goto(ast::Goto& jump);
  void add_label(ast::Label& label, bool ends_block);

private:
  static constexpr std::int32_t none = -1;

  // Declarations outlive their scopes, as a tree in which each points at the one active before it.
  // That lets a jump ask, once its function is complete, about the variables that it leaves.
  struct Declaration {
    ast::Variable* variable;
    std::int32_t outer;          // In the same function.
    std::int32_t same_hash;      // The next visible one with this hash.
    std::uint32_t function;      // An index into `functions_`.
    std::uint32_t jumps_before;  // In its function.
    std::uint32_t active_count;  // This one included, in its function.
    std::uint32_t active_slots;  // Likewise.
    bool has_variable_to_close;  // This one, or an outer one.
  };
  struct Jump {
    ast::Statement* node;
    std::int32_t innermost;
    bool in_loop;
  };
  struct OpenBlock {
    ast::Block* node;
    std::int32_t outer;  // The innermost declaration outside it.
    std::size_t jumps_before;
    std::size_t labels_before;
  };
  struct LabelName {
    const ast::Label* visible = nullptr;
    std::vector<std::size_t> waiting;  // Jumps that have yet to meet their label.
  };
  struct OpenFunction {
    ast::Function* node = nullptr;
    std::size_t declarations_before = 0;
    std::int32_t innermost = none;
    std::vector<ast::Capture> captures{};
    std::vector<std::int32_t> loops{};  // The innermost declaration outside each open loop.
    std::vector<Jump> jumps{};
    std::vector<const ast::Label*> labels{};
    std::unordered_map<std::string_view, LabelName> label_names{};
    bool over_limit = false;
  };

  std::int32_t find(std::string_view name) const;
  std::uint8_t capture(std::size_t function, std::int32_t declaration, Span use);
  void undeclare_until(std::int32_t outer);
  std::uint8_t slots_at(std::int32_t declaration) const;
  void report_limit(OpenFunction& function, Span span, std::string_view what, int limit);
  void land(std::size_t jump, const ast::Label& label, bool ends_block);
  void finish_jumps();
  bool needs_close(std::int32_t innermost, std::uint8_t level) const;

  ast::Chunk& chunk_;
  std::vector<Diagnostic>& errors_;
  std::vector<Declaration> declarations_;
  std::array<std::int32_t, 256> visible_by_hash_;
  std::vector<OpenFunction> functions_;
  std::vector<OpenBlock> blocks_;
};

}  // namespace ember
