// Compiles one function in a single walk over its tree. The work is spread over these files:
//
//   compiler.cpp     functions and closures
//   statements.cpp   blocks, loops and jumps
//   expressions.cpp  operators and calls
//   constructors.cpp table constructors
//   conditions.cpp   comparisons, `and`, `or` and `not`, as jumps
//   places.cpp       reading and assigning variables and fields
//
// Local variable n lives in register n, and temporaries are stacked above the variables. Evaluating
// an expression gives an Operand, and emits no code for a constant or a local variable, so
// instructions use those where they are.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "compiler/code_builder.h"
#include "syntax/ast.h"

namespace ember {

// What the functions of one chunk share.
struct ChunkCompilation {
  SourcePointer source;
  Packer* packer = nullptr;
  bool optimizes = true;
  StringPool strings{};
  // Those whose bodies are packed are compiled first, and wait here by ordinal.
  std::map<std::uint32_t, Prototype> compiled_early{};
};

class FunctionCompiler {
public:
  explicit FunctionCompiler(ChunkCompilation& shared)
      : code_(shared.strings, shared.source), shared_(shared) {}

  // The main function has depth 1.
  Prototype compile(const ast::Function& function, int depth);

private:
  static constexpr int no_register = -1;

  // Where an expression's result is. A constant joins the function's table only once an instruction
  // uses it, since it may yet be folded into another.
  struct Operand {
    int index = no_register;
    Constant constant{};

    bool is_constant() const { return index == no_register; }
    template <typename T>
    bool holds() const {
      return is_constant() && std::holds_alternative<T>(constant);
    }
    bool is_number() const { return holds<Integer>() || holds<double>(); }
    // For a constant.
    bool is_true() const { return !holds<std::monostate>() && constant != Constant(false); }
  };
  static Operand constant_of(Constant constant) { return {no_register, constant}; }

  // Something that can be read or assigned, with its table and key already evaluated.
  struct Place {
    enum class Kind : std::uint8_t { local, upvalue, field, upvalue_field, global };
    Kind kind = Kind::local;
    int index = 0;  // The register or upvalue: the variable itself, or else its table.
    Span span;
    Operand key{};
    Origin table_origin{};
  };

  struct Loop {
    JumpList exits;
    bool closes_at_exit = false;
  };

  // A label is known by its offset once it is passed, and by its waiting jumps until then.
  struct LabelState {
    JumpList jumps;
    std::int32_t offset = 0;
  };

  // compiler.cpp
  Operand closure(const ast::Function& function);

  // statements.cpp
  void statements(const ast::Block& block);
  void statement(const ast::Statement& statement);
  void block(const ast::Block& block);
  void end_block(const ast::Block& block);
  void local(const ast::Local& local);
  void if_statement(const ast::If& statement);
  void while_loop(const ast::While& loop);
  void repeat_loop(const ast::Repeat& loop);
  void numeric_for(const ast::NumericFor& loop);
  void generic_for(const ast::GenericFor& loop);
  void end_loop();
  void return_statement(const ast::Return& statement);
  void goto_statement(const ast::Goto& statement);
  void break_statement(const ast::Break& statement);
  JumpList* plain_jump(const ast::Statement& statement);

  // expressions.cpp
  //
  // The result is a constant, a local variable, or a new temporary on top of the stack. If `target`
  // is a variable that the result is bound for, the result may be there instead; the variable is
  // then written only after everything else has been read.
  Operand evaluate(const ast::Expression& expression, int target = no_register);
  int evaluate_to_register(const ast::Expression& expression);
  // Leaves the value in a new temporary.
  int push(const ast::Expression& expression);
  // Pushes `count` values of a call or `...`. The count may be `all_values`.
  void push_values(const ast::Expression& expression, int count);
  // Pushes every value of the list, and gives how many there are, or `all_values`.
  int push_list(const ast::List<ast::Expression>& list);
  // Pushes exactly `wanted` values, starting with the list's item `first`.
  void push_adjusted(const ast::List<ast::Expression>& list, std::size_t first, std::size_t wanted,
                     Span span);
  Operand unary(const ast::Unary& unary, int target);
  Operand binary(const ast::Binary& chain, std::size_t steps, int target);
  Operand arithmetic(const ast::Binary& chain, std::size_t step, Operand left, int base,
                     int target);
  Operand concatenation(const ast::Concat& concat);
  Operand suffixed(const ast::Suffixed& chain, std::size_t steps, int target);
  void call(const ast::Suffixed& chain, std::size_t step, Operand callee, int base, Opcode opcode,
            int results);
  void final_call(const ast::Suffixed& chain, Opcode opcode, int results);

  std::int32_t encode(const Operand& operand) {
    return operand.is_constant() ? code_.constant(operand.constant) : operand.index;
  }
  void move(Span span, int target, const Operand& value) {
    if (value.index != target) code_.emit(span, Opcode::move, target, encode(value));
  }
  int in_register(Span span, const Operand& value);
  // Frees the temporaries from `base` up, and gives `target`, or else a new temporary.
  int result_register(Span span, int base, int target) {
    code_.free_from(base);
    return target == no_register ? code_.reserve(span) : target;
  }

  // constructors.cpp
  Operand table(const ast::Table& table);
  std::int32_t data_items(int table, std::int32_t stored, const ast::List<ast::Item>& items);
  void keyed_item(int table, const ast::Item& item);

  // conditions.cpp
  //
  // Jumps if the expression's truth is `when`, and otherwise goes on.
  void jump_if(const ast::Expression& expression, bool when, JumpList& jumps);
  // The result is a constant only if a test of it may be decided now.
  Operand evaluate_to_test(const ast::Expression& expression) {
    return shared_.optimizes ? evaluate(expression) : Operand{evaluate_to_register(expression)};
  }
  void compare(const ast::Operation& comparison, const Operand& left, bool when, JumpList& jumps);
  Operand boolean(Span span, JumpList& when_true, int base, int target);
  Operand logical(const ast::Expression& expression, int target);
  void finish_if(const ast::Expression& expression, bool when, int result, bool is_variable,
                 JumpList& done);

  // places.cpp
  Place place_of(const ast::Name& name);
  Place place_of(const ast::Suffixed& chain, std::size_t step, std::optional<Operand> object);
  Place target_place(const ast::Expression& target);
  std::optional<Operand> start_of(const ast::Suffixed& chain);
  Operand key_of(const ast::Suffix& suffix);
  Operand load(Place place, int base, int target);
  void store(Place place, const Operand& value, Span statement);
  void fetch_table(Place& place);
  void assign(const ast::Expression& target, const ast::Expression& value, Span statement);
  void assign_many(const ast::Assign& assignment);
  void protect(std::vector<Place>& earlier, const Place& variable);

  CodeBuilder code_;
  std::vector<Loop> loops_;
  std::vector<LabelState> labels_;

  ChunkCompilation& shared_;
  int depth_ = 0;
  // Compiles each of this function's children in turn, and those of its siblings.
  std::unique_ptr<FunctionCompiler> inner_;
};

}  // namespace ember
