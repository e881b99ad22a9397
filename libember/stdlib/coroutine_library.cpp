// The `coroutine` table. The switching itself is the backend's: see runtime/coroutine.h.
#include "runtime/coroutine.h"
#include "stdlib/library.h"
#include "support/format.h"

namespace ember {
namespace {

constexpr int creation_cost = 4;

Thread& check_coroutine(const NativeCall& call) {
  if (!call[1].is_thread()) call.type_error(1, "thread");
  return *call.at(1).as_thread();
}

std::string_view status_name(const Thread& coroutine) {
  switch (coroutine.visible_status()) {
    case Thread::Status::suspended: return "suspended";
    case Thread::Status::running: return "running";
    case Thread::Status::normal: return "normal";
    case Thread::Status::dead: return "dead";
  }
  return "";
}

Outcome create(NativeCall call) {
  call.state().charge(creation_cost);
  return call.result(new_coroutine(call.thread(), call.check_function(1)));
}

Outcome resume(NativeCall call) {
  return resume_coroutine(call.thread(), check_coroutine(call), call.count() - 1, false);
}

Outcome resume_wrapped(NativeCall call) {
  return resume_coroutine(call.thread(), *call.self().values()[0].as_thread(), call.count(), true);
}

Outcome wrap(NativeCall call) {
  create(call);
  Native* wrapper =
      new_native(call.state(), resume_wrapped, "wrap", Intrinsic::coroutine_wrapper, 1);
  wrapper->values()[0] = call.thread().top[-1];
  return call.result(wrapper);
}

Outcome yield(NativeCall call) { return yield_coroutine(call.thread(), call.count()); }

Outcome status(NativeCall call) { return call.text_result(status_name(check_coroutine(call))); }

Outcome is_yieldable(NativeCall call) {
  const Thread& thread = call.has(1) ? check_coroutine(call) : call.thread();
  return call.result(Value::boolean(thread.is_yieldable()));
}

Outcome running(NativeCall call) {
  call.push(&call.thread());
  call.push(Value::boolean(!call.thread().resumable));
  return Outcome::values(2);
}

Outcome close(NativeCall call) {
  Thread& coroutine = check_coroutine(call);
  if (coroutine.status == Thread::Status::running || coroutine.status == Thread::Status::normal) {
    call.fail(formatted("cannot close a {} coroutine", status_name(coroutine)));
  }
  if (close_coroutine(call.thread(), coroutine)) return call.result(Value::boolean(true));
  call.push(Value::boolean(false));
  call.push(call.state().error.value);
  return Outcome::values(2);
}

constexpr auto functions = std::to_array<LibraryFunction>({
    {"close", close},
    {"create", create},
    {"isyieldable", is_yieldable},
    {"resume", resume, Intrinsic::coroutine_resume},
    {"running", running, Intrinsic::read_only},
    {"status", status, Intrinsic::read_only},
    {"wrap", wrap},
    {"yield", yield, Intrinsic::coroutine_yield},
});

}  // namespace

void open_coroutine_library(Thread& thread, Environment& /*environment*/) {
  push_library(thread, functions);
}

}  // namespace ember
