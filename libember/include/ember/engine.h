// Ember for C++ hosts. This is the one header to include; share/doc/embedding.md is its manual.
//
//     ember::Engine engine;
//     engine.define("twice", [](int number) { return 2 * number; });
//     int answer = engine.evaluate<int>("return twice(21)");
//
// Anything that fails throws ember::Error, and leaves the engine usable.
#pragma once

#include "ember/coroutine.h"
#include "ember/handle.h"
#include "ember/options.h"
#include "ember/task.h"

namespace ember {

struct CompiledScript;

// Source that has been compiled once, for any number of engines on any threads.
class EMBER_API Script {
public:
  // What `Engine::load` and `ember run` accept.
  std::string bytecode() const;

private:
  friend class Engine;
  explicit Script(std::shared_ptr<const CompiledScript> compiled)
      : compiled_(std::move(compiled)) {}

  std::shared_ptr<const CompiledScript> compiled_;
};

// One Lua universe. Engines share nothing, so each may have a thread of its own.
class EMBER_API Engine {
public:
  explicit Engine(const EngineOptions& options = {});
  Engine(Engine&& other) noexcept = default;
  Engine& operator=(Engine other) noexcept {
    std::swap(core_, other.core_);
    std::swap(globals_, other.globals_);
    return *this;
  }
  // Runs the scripts' finalizers, under the budgets.
  ~Engine();

  // A new engine with the same options and definitions, and nothing that any script has done.
  Engine fresh() const;

  // Running scripts. A chunk is source or bytecode, and `name` is what errors call it.
  Script compile(std::string_view source, std::string_view name = "script");
  Handle load(const Script& script);
  Handle load(std::string_view chunk, std::string_view name = "script");
  template <typename Result = void>
  Result evaluate(const Script& script) {
    return load(script).call<Result>();
  }
  template <typename Result = void>
  Result evaluate(std::string_view chunk, std::string_view name = "script") {
    return load(chunk, name).call<Result>();
  }

  // The globals of this engine alone.
  const Handle& globals() const { return globals_; }
  template <typename Type = Handle>
  Type get(std::string_view name) const {
    return globals_.get<Type>(name);
  }
  template <typename Type>
  void set(std::string_view name, Type&& value) {
    globals_.set(name, std::forward<Type>(value));
  }
  template <typename Key>
  Subscript<Key> operator[](Key key) const {
    return globals_[std::move(key)];
  }

  // New script values: a table, or whatever a C++ value converts to.
  Handle create_table(const Members& members = {}) { return create(members); }
  template <typename Type>
  Handle create(Type&& value) {
    return globals_.with_value<Handle>([&](Stack& stack, Stack::Slot self) {
      push_value(stack, std::forward<Type>(value));
      return stack.handle(self + 1);
    });
  }
  // While the loan lasts, pointers and references to the object can cross too.
  template <detail::Object Class>
  [[nodiscard]] Loan lend(Class& object) {
    return globals_.with_value<Loan>(
        [&](Stack& stack, Stack::Slot) { return detail::lend(stack, std::addressof(object)); });
  }
  // The task whose script is calling the host now. It is empty if there is none.
  Task current_task() const;

  // Definitions, which `fresh` engines get too.
  template <typename Type>
  void define(std::string name, Type value) {
    Member global(std::move(name), nullptr);
    global.push = Member::pusher_of(std::move(value));
    define_global(std::move(global));
  }
  // From now on, objects of the class can cross. It has the members of its bases too, which must
  // have been defined. Unless the name is taken, a global of that name has the static members.
  template <typename Class, typename... Bases>
  void define_class(std::string name, Members members) {
    static_assert(std::is_class_v<Class>, "define_class needs a class");
    define_class({typeid(Class),
                  sizeof(Class),
                  std::move(name),
                  {BaseClass::of<Class, Bases>()...},
                  std::move(members)});
  }
  // A global table of the names. From now on, a script can give only these values, or their names.
  template <typename Enum>
    requires std::is_enum_v<Enum>
  void define_enum(std::string name,
                   std::initializer_list<std::pair<std::string_view, Enum>> values) {
    EnumDefinition definition{std::move(name), {}};
    for (const auto& [text, value] : values)
      definition.values.emplace_back(text, static_cast<std::int64_t>(value));
    define_enum(typeid(Enum), std::move(definition));
  }
  // What `require(name)` gives: a table of host values, or the result of a chunk.
  void define_module(std::string name, Members members);
  void define_script_module(std::string name, std::string chunk);
  // Takes all that scripts would have sent to stdout and stderr, warnings included.
  void capture_output(std::function<void(std::string_view)> receiver);
  // The same, with a receiver for each. An empty one leaves its stream to the process.
  void capture_output(std::function<void(std::string_view)> output,
                      std::function<void(std::string_view)> errors);

  void set_limits(const Limits& limits);
  Counters counters() const;
  // Gives the collector idle time. It stops early, and gives true, when a cycle has ended. No
  // script code runs: finalizers wait for the next call.
  bool collect_for(std::chrono::nanoseconds duration);
  // Of all that has run so far. Each needs its option. `earlier` is data to add the counts to.
  Measurement profile() const;
  Measurement heap_profile() const;
  Measurement coverage(std::string_view earlier = {}) const;
  // Stops the call in progress, if there is one. Only this may be used from another thread.
  void interrupt() const;

private:
  void define_global(Member global);
  void define_class(ClassDefinition definition);
  void add_class(std::shared_ptr<const ClassDefinition> definition);
  void define_enum(std::type_index type, EnumDefinition definition);

  std::shared_ptr<EngineCore> core_;
  Handle globals_;
};

}  // namespace ember
