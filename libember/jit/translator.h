// Turns bytecode into IR, by walking it once in order with symbolic values in place of real ones.
//
// The walk does the optimising too. It follows calls into their callees, keeps Lua registers in
// nodes, remembers what memory holds, and skips each check that an earlier one has settled. An
// innermost loop is walked twice, so that its first pass does the checks and the loop proper is
// left without them. Code that the interpreter never ran becomes an exit.
//
// Where the walk needs to know something about code that it has not reached, such as what a loop
// writes, it assumes the best. If that proves wrong it records a lesson, and is run again.
//
// One class, with a file for each topic: see the headings below.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "jit/graph_builder.h"
#include "jit/jit.h"
#include "jit/path.h"

namespace ember::jit {

// What earlier walks over the same code found out. A site is an instruction in one inlined call.
struct Lessons {
  using Site = std::uint64_t;
  struct Loop {
    bool has_call = false;
    MemorySet written = 0;
    RegisterSet changes_type;
  };

  std::unordered_map<Site, Loop> loops;
  std::unordered_set<Site> not_inlined;
  std::unordered_map<std::int64_t, int> field_numbers;  // Which bit of a MemorySet each name has.

  int inlining_budget = 0;
  bool pessimistic = false;  // Enough walks: assume the worst of every loop.
  bool learnt = false;       // In this walk, whose graph is therefore no good.
};

class Translator {
public:
  Translator(Jit& jit, CompiledCode& code, Graph& graph, Lessons& lessons);
  void run(const Value* base);
  bool is_too_large() const;

private:
  // For intrinsics.
  static constexpr Doubt plain_case = Doubt::shortcut;
  static constexpr int declined = -1;

  using Paths = List<Path, 2>;

  struct OpenLoop {
    int header_offset;
    Path header;
    RegisterSet assigned;
    Lessons::Loop* lesson;
    Ref first_node;
    bool is_first_pass = false;  // Nothing has been assumed yet, so there is only learning to do.
  };
  // Where an inlined call's results go.
  struct Returns {
    int slot;
    int wanted;
    Paths paths;
    bool to_pcall = false;
  };
  // One function being walked: the compiled one, or one inlined in it.
  struct Activation {
    Function& function;
    Profile& profile;
    Activation* caller;
    Activation* walker;  // What called it, even if by a tail call.
    Lessons::Site call_site;
    int frame;
    int base;
    Returns* returns;  // Null where a return is a real one.
    int offset = 0;
    std::map<int, Paths> pending{};  // Jumps, waiting for the walk to reach their targets.
    std::vector<OpenLoop*> loops{};
  };
  struct Call {
    int slot;
    int count;  // -1 if only Thread::top knows.
    int wanted;
    bool is_tail;
    const VmInstruction* return_to;
    std::uint16_t frame_flags = 0;
  };

  // translator.cpp: the walk, and guards.
  Ref guard_room(std::size_t limit_offset, Ref used);
  void fill_room_guard(Ref guard, std::size_t bytes);
  void walk_one_loop(const Value* base);
  void guess_types(const Value* base);
  void walk_range(int first, int last, bool starts_loop);
  void begin_instruction(int offset);
  void translate_instruction();
  void take_snapshot(int offset);
  void check_fuel(int offset);
  void guard(Test test, Doubt doubt = Doubt::feedback);
  std::uint32_t new_exit(Doubt doubt);
  void exit(Doubt doubt = Doubt::feedback);
  // Hands the current instruction to the interpreter for good reason, with no one to blame.
  void leave_to_interpreter();
  void leave(Ref pc, Ref base, Handler handler);
  const Instruction& instruction() const {
    return active_->function.prototype.code[active_->offset];
  }
  VmInstruction& linked() const { return active_->function.code[active_->offset]; }
  bool doubts(Doubt doubt) const { return active_->profile.doubts(active_->offset, doubt); }
  Lessons::Site site(int offset) const;

  // translate_paths.cpp: branches and merges.
  Path take_path();
  void resume(Path path);
  void kill_path();
  // Sends the way on which the test holds to `paths`, and goes on along the other.
  void divert(Test test, Paths& paths);
  void join(Paths& paths);
  void merge(Paths paths);
  Slot merge_slot(Paths& paths, std::size_t index, List<List<Ref>>& arguments, BlockIndex block);
  template <typename Yes, typename No>
  void if_else(Test test, Yes yes, No no) {
    Paths otherwise;
    Paths done;
    divert(!test, otherwise);
    if (!path_.dead) yes();
    join(done);
    merge(std::move(otherwise));
    if (!path_.dead) no();
    join(done);
    merge(std::move(done));
  }
  void go_to(int offset);
  void go_to_if(Test test, int offset);
  void send_forward(Paths paths, int offset);

  // translate_loops.cpp.
  void walk_loop(int header);
  void open_loop(OpenLoop& loop, int last);
  void close_loop(const OpenLoop& loop);
  void translate_for_prepare();
  void translate_for_loop();

  // translate_iterators.cpp.
  Test is_intrinsic(Ref native, Intrinsic intrinsic);
  void finish_step(Paths continuing);
  void translate_each_prepare();
  void translate_each_call();
  void translate_each_loop();
  void step_ipairs();
  void step_traversal();

  // translate_values.cpp: slots, constants, and what is known of memory.
  Slot& slot(int index);
  Address slot_address(int index) {
    return {base_, index * static_cast<std::int64_t>(sizeof(Value))};
  }
  Ref slot_pointer(int index) { return builder_.add(base_, slot_address(index).offset); }
  Tagged read(int index);
  void write(int index, Tagged value);
  void flush(int index);
  void flush_all();
  void drop_dead_slots(int offset);
  void forget_shared_slots();
  Tagged operand(std::int32_t operand);
  void assign(int register_index, Tagged value);
  Tagged constant(const Value& value);
  Ref tag(Tag tag) { return builder_.word(static_cast<std::int64_t>(tag)); }
  Ref word_of(Tagged value) { return builder_.as_type(Type::word, value.payload); }
  Ref object(Object* object);
  template <typename Type>
  Type* known_object(Ref ref, ObjectKind kind) const {
    const auto found = objects_.find(builder_.resolve(ref));
    return found != objects_.end() && found->second->kind == kind
               ? static_cast<Type*>(found->second)
               : nullptr;
  }
  std::optional<Tag> known_tag(Tagged value) const;
  // What the value is known to be, or else what the interpreter has seen.
  unsigned kinds_of(Tagged value, unsigned seen_kinds) const;
  Test is(Tagged value, Tag wanted) { return {Condition::equal, value.tag, tag(wanted)}; }
  Test is_truthy(Tagged value) { return {Condition::less, tag(Tag::boolean_false), value.tag}; }
  Test is_zero(Ref word) { return {Condition::equal, word, builder_.zero()}; }
  Ref expect(Tagged value, Tag wanted, Doubt doubt = Doubt::feedback);
  void check_at_load(Tagged value, Tag wanted);
  Tagged load_any_value(Address address);
  Tagged load_value(Address address);
  void store_value(Address address, Tagged value, Ref old_tag = 0);
  void barrier(Ref owner, Tagged value);
  template <typename Helper>
  Ref call_helper(Helper* helper, std::array<Ref, 5> arguments, Doubt doubt = Doubt::feedback) {
    const Ref result = builder_.append({.operation = Operation::call,
                                        .type = Type::word,
                                        .inputs = arguments,
                                        .immediate = reinterpret_cast<std::int64_t>(helper)});
    if (doubt != Doubt::none) guard(!is_zero(result), doubt);
    return result;
  }

  // translate_memory.cpp.
  MemorySet memory_bit(Memory kind, Ref index);
  std::optional<Tagged> recall(Memory kind, Ref object, Ref index = 0);
  void note(Memory kind, Ref object, Ref index, Tagged value);
  bool may_alias(Ref first, Ref second);
  void overwrite(Memory kind, Ref object, Ref index, Tagged value);
  void clobber(MemorySet kinds);
  void note_loops_write(MemorySet kinds, Ref object);
  Ref load_member(Memory kind, Ref object, std::size_t offset, int width = 8);
  void store_member(Memory kind, Ref object, std::size_t offset, Ref value, int width = 8);

  // translate_closures.cpp.
  Ref upvalue(int index);
  Address upvalue_address(Ref upvalue);
  Tagged read_upvalue(int index);
  void translate_set_upvalue();
  Ref allocate_copy();
  void translate_closure();
  bool close_from(int register_index);

  // translate_numbers.cpp: operators.
  Ref as_real(Tagged value, unsigned kinds, Doubt doubt = Doubt::feedback);
  Ref as_integer(Tagged value, unsigned kinds, Doubt doubt = Doubt::feedback);
  Ref exact_real(Tagged value, unsigned kinds, Doubt doubt = Doubt::feedback);
  Ref exact_integer_of(Ref real, Doubt doubt);
  template <typename Integers, typename Reals>
  void by_number_kinds(Tagged left, unsigned left_kinds, Tagged right, unsigned right_kinds,
                       Integers integers, Reals reals, Doubt doubt = Doubt::feedback) {
    if ((left_kinds & right_kinds & seen::integer) == 0) return reals();
    if (((left_kinds | right_kinds) & seen::floating) == 0) {
      return integers(expect(left, Tag::integer, doubt), expect(right, Tag::integer, doubt));
    }
    Paths others;
    Paths done;
    divert(!is(left, Tag::integer), others);
    divert(!is(right, Tag::integer), others);
    if (!path_.dead) integers(word_of(left), word_of(right));
    join(done);
    merge(std::move(others));
    if (!path_.dead) reals();
    join(done);
    merge(std::move(done));
  }
  Ref integer_operation(Arithmetic operation, Ref left, Ref right);
  Ref floor_quotient(Ref dividend, Ref divisor);
  Ref real_operation(Arithmetic operation, Ref left, Ref right);
  void translate_real_modulo(Ref dividend, Ref divisor);
  Ref call_pure(const void* function, Ref first, Ref second = 0);
  void translate_arithmetic(Arithmetic operation);
  void translate_length();
  void translate_concatenate();

  // translate_comparisons.cpp.
  void translate_comparison();
  void branch_on(Test test);
  std::optional<Test> test_of_type(Tagged name, Tagged other);
  void compare_numbers(Condition condition, Tagged left, unsigned left_kinds, Tagged right,
                       unsigned right_kinds);
  void compare_for_equality(Tagged left, unsigned left_kinds, Tagged right, unsigned right_kinds);

  // translate_fields.cpp: constant names.
  void translate_get_field(Tagged object, String* key, int result);
  void get_from_shape(Ref table, Shape* shape, String* key, int result);
  void get_unless_nil(Ref table, const Shape* shape, String* key, Tagged value, int result);
  std::vector<Table*> expected_metatables(Ref metatable, const Shape* shape);
  // Translates one case for each of the objects that `subject` may be.
  template <typename Item, typename Case>
  void dispatch(Ref subject, const std::vector<Item*>& items, Case translate_case);
  template <typename Dictionaries, typename Case>
  void by_storage(Ref table, Dictionaries dictionaries, const std::vector<Shape*>& shapes,
                  Case translate_case);
  std::vector<Table*> expected_parents(Ref metatable, const Shape* shape);
  Ref load_parent(Ref metatable);
  void get_inherited(Ref metatable, const Shape* shape, String* key, int result);
  void get_from_dictionary(Ref table, String* key, int result);
  void get_by_lookup(Tagged object, String* key, int result);
  // Whether the table is to be read raw, is the object's metatable, or is what that names.
  enum class Reach : std::uint8_t { own, metatable, parent };
  std::optional<Value> watch(Table* table, String* key, Reach reach);
  std::optional<Value> watch_constant_field(Ref table, String* key);
  Ref find_entry(Ref table, Ref key);
  Shape* known_shape(Ref table);
  std::vector<Shape*> expected_shapes(Ref table);
  Test lacks(Ref metatable, Metamethod event);
  Ref metatable_of(Ref table);
  Test has_flag(Ref table, std::uint8_t flag);
  Test is_dictionary(Ref table) { return has_flag(table, Table::uses_dictionary); }

  // translate_field_writes.cpp.
  void translate_set_field(Tagged object, String* key, Tagged value);
  void set_in_shape(Ref table, Shape* shape, String* key, Tagged value);
  void set_in_dictionary(Ref table, String* key, Tagged value);
  void set_by_lookup(Ref table, String* key, Tagged value);

  // translate_keys.cpp: computed keys.
  void translate_get();
  void translate_set();
  Ref integer_key(Tagged key, unsigned key_kinds);
  Ref find_name(Ref table, Ref name);
  Ref find_key(Ref table, Tagged key);
  Ref find_place(Ref table, Tagged key, unsigned key_kinds, Doubt doubt = Doubt::feedback);
  void get_by_helper(Ref table, Tagged key, int result);
  void replace_value(Ref table, Ref place, Tagged value, Paths& others);
  void set_by_helper(Ref table, Tagged key, Tagged value, Doubt doubt = Doubt::shortcut);

  // translate_items.cpp: integer keys.
  void get_item(Ref table, Ref index, int result);
  void set_item(Ref table, Ref index, Tagged value);
  void set_outside_items(Ref table, Ref index, Tagged value);
  Test is_full(Ref table);
  void append_item(Ref table, Tagged value, Doubt doubt);
  void remove_last_item(Ref table);
  Ref length_of(Ref table);
  Test in_array(Ref table, Ref index);
  Address item_address(Ref table, Ref index);
  Tagged read_item(Ref table, Ref index);
  void write_item(Ref table, Ref index, Tagged value);

  // translate_constructors.cpp.
  Ref allocate(std::size_t size, const void* model, std::size_t model_size);
  void translate_new_table();
  void translate_init_items();

  // translate_calls.cpp, translate_inlining.cpp, translate_real_calls.cpp and
  // translate_returns.cpp.
  static Function* linked_function(Code* code);
  int value_count(int first_register);
  void translate_call();
  void call_value(const Call& call);
  void call_closure(const Call& call, Function& function);
  bool should_inline(const Call& call, Function& function);
  void inline_call(const Call& call, Function& function, int caller_frame);
  bool inline_protected_call(const Call& call, bool has_handler);
  Code* code_made_here(Tagged callee);
  Code* expect_code(Tagged callee, bool trusts_feedback);
  Ref quick_entry(const Call& call, int base, Paths& others);
  void mark_tail_called();
  void tail_call_really(const Call& call);
  void tail_call_from_inlined(const Call& call, Function* function);
  bool call_in_place(const Call& call, const Native* native);
  void call_really(const Call& call, Function* function);
  Ref push_inlined_frames();
  void continue_after(VmInstruction* step, int first_discarded);
  VmInstruction* new_step(const VmInstruction* fallback);
  void translate_varargs();
  void copy_some_varargs();
  void translate_return();
  void return_values(int first_slot, int count);
  void need_room(int slots, int frames);

  // translate_metamethods.cpp.
  // Runs the instruction as the interpreter would, metamethods included.
  void operate();
  void deliver_operation(int result_slot);
  Closure* expect_metamethod(Metamethod event, Tagged owner);
  bool inline_metamethod(Metamethod event, std::initializer_list<Tagged> arguments);
  bool call_table_by_metamethod(const Call& call);
  Ref find_own_place(Tagged object, Tagged key);
  void get_by_metamethod(Tagged object, Tagged key);
  void set_by_metamethod(Tagged object, Tagged key, Tagged value);

  // translate_intrinsics.cpp and translate_strings.cpp. These give the number of results, or -1 to
  // have the call made.
  int call_intrinsic(const Call& call, Native& native);
  int call_math(const Call& call, Native& native);
  Tagged extreme(bool greatest, Tagged first, Tagged second, unsigned seen_kinds);
  Ref floor_of_division(Ref real);
  Ref any_metatable_of(Tagged value);
  Ref type_name_of(Ref tag);
  int call_random(const Call& call, Native& native);
  int call_string(const Call& call, Intrinsic intrinsic);
  int call_byte(const Call& call, Ref string, Ref length);
  int call_sub(const Call& call, Ref string, Ref length);
  String* only_compared_with(const Call& call);
  void compare_substring(const Call& call, Ref string, Ref length, String* wanted);
  Ref integer_argument(const Call& call, int number);
  Ref byte_of(Ref string, Ref position, int width = 1);
  Ref character(Ref code);
  int call_table(const Call& call, Intrinsic intrinsic);

  Jit& jit_;
  State& state_;
  CompiledCode& code_;
  Graph& graph_;
  Lessons& lessons_;
  GraphBuilder builder_;
  Ref base_;
  Ref thread_;
  BlockIndex nowhere_;  // The block of dead paths.

  Path path_;
  std::vector<bool> placed_;
  Activation* active_ = nullptr;
  std::vector<OpenLoop*> open_loops_;  // Of every activation.
  Snapshot snapshot_;                  // From the start of the current instruction.
  std::optional<std::uint32_t> snapshot_index_;
  std::unordered_map<Ref, Object*> objects_;
  std::unordered_map<Ref, Ref> type_names_;  // The results of `type`, to their tags.
  int inlined_instructions_ = 0;
};

}  // namespace ember::jit
