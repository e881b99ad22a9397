// The host's functions and objects, as scripts see them.
#include "api/core.h"
#include "runtime/native.h"
#include "support/format.h"

namespace ember {
namespace {

// What the host holds for a function or object cannot be known; this is a modest guess.
constexpr std::size_t host_bytes = 64;

class HostClosure final : public Userdata {
public:
  HostClosure(EngineCore& core, std::unique_ptr<HostFunction> function)
      : core(core), function(std::move(function)) {}

  EngineCore& core;
  std::unique_ptr<HostFunction> function;
};

class HostObject final : public Userdata {
public:
  HostObject(std::shared_ptr<void> object, std::type_index type)
      : object(std::move(object)), type(type) {}

  static const HostObject* from(const Value& value) {
    const bool is_one = value.is_userdata() && is_exactly(*value.as_userdata());
    return is_one ? static_cast<const HostObject*>(value.as_userdata()) : nullptr;
  }

  std::shared_ptr<void> object;
  std::type_index type;

private:
  static bool is_exactly(const Userdata& userdata) {
    return typeid(userdata) == typeid(HostObject);
  }
};

Outcome call_host_function(NativeCall call) {
  const auto& closure = static_cast<HostClosure&>(*call.self().values()[0].as_userdata());
  HostFunction& function = *closure.function;
  Thread& thread = call.thread();
  const std::size_t first = call.slot(1);
  for (auto count = static_cast<std::size_t>(call.count()); count < function.arity; ++count) {
    thread.push({});
  }
  Stack stack(closure.core, thread);
  try {
    const int count = function.call(stack, first);
    // The host may have caught the error for a budget that ran out inside it.
    thread.state.charge(0);
    return Outcome::values(count);
  } catch (const ConversionFailure& failure) {
    if (stack.argument > 0)
      NativeCall(thread, first, 0).argument_error(stack.argument, failure.reason);
    raise_error(thread, failure.reason, 1);
  } catch (...) {
    turn_exception_into_error(thread);
    return Outcome::raise();
  }
}

// Two userdata may stand for one C++ object.
Outcome compare_objects(NativeCall call) {
  const HostObject* left = HostObject::from(call[1]);
  const HostObject* right = HostObject::from(call[2]);
  return call.result(Value::boolean(left != nullptr && right != nullptr &&
                                    left->object == right->object && left->type == right->type));
}

}  // namespace

void turn_exception_into_error(Thread& thread) {
  // Throwing and catching take as long as this many instructions.
  thread.state.charge(500);
  try {
    throw;
  } catch (const ScriptError&) {
    return;
  } catch (const Halt&) {
    throw;
  } catch (const ExitRequest&) {
    throw;
  } catch (const Error& error) {
    if (error.kind == ErrorKind::exit) throw ExitRequest{error.exit_status, false};
    if (error.kind == ErrorKind::output)
      throw DiagnosticError({DiagnosticKind::output, error.message});
    set_error_message(thread, error.what(), error.place.chunk.empty() ? 1 : 0);
    if (error.kind == ErrorKind::permission) thread.state.error.kind = DiagnosticKind::permission;
  } catch (const DiagnosticError& error) {
    if (error.diagnostic.kind == DiagnosticKind::output) throw;
    set_error_message(thread, lua_message(error.diagnostic), 1);
  } catch (const std::exception& exception) {
    set_error_message(thread, exception.what(), 1);
  } catch (...) {
    set_error_message(thread, "the host threw an exception", 1);
  }
}

void register_class(EngineCore& core, std::type_index type, const std::string& name) {
  Thread& thread = core.session->thread();
  State& state = thread.state;
  Table* metatable = new_table(state);
  core.keep(metatable);
  const auto set = [&](Metamethod event, const Value& value) {
    metatable->set(state, state.name_of(event), value);
  };
  set(Metamethod::index, thread.pop());
  set(Metamethod::name, new_string(state, name));
  set(Metamethod::equal, new_native(state, compare_objects, "__eq"));
  set(Metamethod::metatable, Value::boolean(false));
  core.classes.insert_or_assign(type, EngineCore::Class{name, metatable});
}

void Stack::push_function(std::unique_ptr<HostFunction> function) {
  State& state = thread_.state;
  thread_.push(state.heap.make_resource<HostClosure>(host_bytes, core_, std::move(function)));
  Native* native = new_native(state, call_host_function, "host function", Intrinsic::none, 1);
  native->values()[0] = std::exchange(thread_.top[-1], native);
}

void Stack::push_object(std::shared_ptr<void> object, std::type_index type) {
  const auto known = core_.classes.find(type);
  if (known == core_.classes.end()) fail_usage("the object's class has not been defined");
  auto* made = thread_.state.heap.make_resource<HostObject>(host_bytes, std::move(object), type);
  thread_.push(made);
  made->set_metatable(thread_.state, known->second.metatable);
}

const std::shared_ptr<void>& Stack::object(Slot slot, std::type_index type) const {
  const HostObject* found = HostObject::from(thread_.at(slot));
  if (found != nullptr && found->type == type) return found->object;
  const auto known = core_.classes.find(type);
  if (known == core_.classes.end()) fail_usage("the object's class has not been defined");
  reject_type(thread_, slot, known->second.name);
}

}  // namespace ember
