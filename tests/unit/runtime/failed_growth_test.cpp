// Refuses each request for memory in turn, and checks that the session is sound and usable after.
#include <sys/mman.h>

#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <new>

#include "engine/session.h"
#include "runtime/heap/growth.h"
#include "runtime/heap/poison.h"
#include "runtime/heap/verifier.h"

namespace {

// While a Refusal lives, the system refuses one request, or that one and all after it.
class Refusal {
public:
  Refusal(std::uint64_t request, bool lasting) : countdown_(request), lasting_(lasting) {
    current_ = this;
  }
  Refusal(const Refusal&) = delete;
  Refusal& operator=(const Refusal&) = delete;
  ~Refusal() { current_ = nullptr; }

  static bool applies() {
    if (current_ == nullptr) return false;
    return current_->happened() ? current_->lasting_ : --current_->countdown_ == 0;
  }
  bool happened() const { return countdown_ == 0; }

private:
  static inline Refusal* current_ = nullptr;
  std::uint64_t countdown_;
  bool lasting_;
};

}  // namespace

// The linker sends Ember's calls to these.
extern "C" {
void* __real_malloc(std::size_t size);
void* __real_realloc(void* block, std::size_t size);
void* __real_aligned_alloc(std::size_t alignment, std::size_t size);
void* __real_mmap(void* address, std::size_t size, int access, int flags, int file, off_t offset);

void* __wrap_malloc(std::size_t size) { return Refusal::applies() ? nullptr : __real_malloc(size); }
void* __wrap_realloc(void* block, std::size_t size) {
  return Refusal::applies() ? nullptr : __real_realloc(block, size);
}
void* __wrap_aligned_alloc(std::size_t alignment, std::size_t size) {
  return Refusal::applies() ? nullptr : __real_aligned_alloc(alignment, size);
}
void* __wrap_mmap(void* address, std::size_t size, int access, int flags, int file, off_t offset) {
  return Refusal::applies() ? MAP_FAILED : __real_mmap(address, size, access, flags, file, offset);
}
}

// A sanitizer defines every form of these, so every form that pairs with another is replaced.
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return __wrap_malloc(size > 0 ? size : 1);
}
void* operator new(std::size_t size) {
  void* block = operator new(size, std::nothrow);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
void* operator new[](std::size_t size) { return operator new(size); }
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }
void operator delete[](void* block) noexcept { std::free(block); }
void operator delete[](void* block, std::size_t /*size*/) noexcept { std::free(block); }

namespace ember {
namespace {

// Each gives a function, which must give "ok" whenever it runs to its end. What it keeps from one
// call to the next is what a failure could leave half changed.
constexpr std::string_view strings_and_tables = R"lua(
  local kept = {}
  return function()
    for key, value in pairs(kept) do assert(kept[key] == value) end
    local list, sparse, record = {}, {}, {}
    kept.list, kept.sparse, kept.record = list, sparse, record
    for i = 1, 1500 do list[i] = i .. "" kept[list[i]] = i end
    for i = 300, 1, -1 do sparse[i] = i end
    for i = 1, 1400 do list[i] = nil end
    for i = 1501, 2100 do list[i] = i end
    for i = 1, 70 do record["field" .. i] = { ["key" .. i % 20] = i, ["other" .. i] = i } end
    collectgarbage()
    for i = 1, 1500 do assert(kept[i .. ""] == i) kept[i .. ""] = nil end
    kept.record = nil record = nil
    collectgarbage()
    return #sparse == 300 and #table.concat(sparse, ("x"):rep(20)) > 6000 and "ok"
  end)lua";

constexpr std::string_view collector = R"lua(
  local old = {} for i = 1, 40 do old[i] = {} end
  local ephemerons, values = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "v" })
  local twice = false
  local mortal = { __gc = function(object) twice = twice or object.done object.done = true end }
  collectgarbage()
  return function()
    local key = {}
    for i = 1, 100 do local new = {} ephemerons[new] = key key = new values[i] = {} end
    for i = 1, 40 do old[i].child = { tostring({}), i } end
    for i = 1, 100 do setmetatable({ done = false }, mortal) end
    collectgarbage("step")
    collectgarbage()
    local length = 0
    while ephemerons[key] do key = ephemerons[key] length = length + 1 end
    for i = 1, 40 do assert(old[i].child[2] == i) end
    return length == 100 and values[1] == nil and not twice and "ok"
  end)lua";

constexpr std::string_view compiled_code = R"lua(
  local Class = { step = 0 } Class.__index = Class
  local function total(object, count, escape)
    local sum = 0
    for i = 1, count do
      local pair = { i, object.step }
      if i == escape then object.pair = pair end
      sum = sum + pair[2]
    end
    return sum
  end
  local object = setmetatable({}, Class)
  return function()
    assert(total(object, 12) == 12 * rawget(Class, "step"))
    for step = 1, 2 do
      Class.step = step
      assert(total(object, 12, 11) == 12 * step and object.pair[1] == 11)
    end
    return "ok"
  end)lua";

constexpr std::string_view calls = R"lua(
  local function deep(n) if n == 0 then return 0 end return 1 + deep(n - 1) end
  local function late(t) return t.x, t:find(), function() return t end end
  return function()
    local closed = false
    local resume = coroutine.wrap(function(...)
      local guard <close> = setmetatable({}, { __close = function() closed = true end })
      coroutine.yield(deep(400), ...)
      return load(string.dump(load "return ('%5.1f'):format(...)"))(2)
    end)
    assert(resume(1, 2) == 400 and resume() == "  2.0" and closed)
    for i = 1, 12 do late({ ["k" .. i] = 1, x = 1, find = type }) end
    assert(("a b c"):gsub("%w", { a = "x" }) == "x b c")
    return select(2, pcall(function() local t t.x = 1 end)):find("index a nil") and "ok"
  end)lua";

struct Trial {
  Trial(std::string_view source, BackendKind backend) : session(options(), backend) {
    BOOST_REQUIRE(session
                      .protect([&] {
                        session.push_chunk(source, "=sample", backend);
                        session.thread().call(slot, 1);
                      })
                      .succeeded());
  }
  static SessionOptions options() {
    SessionOptions options;
    options.jit_threshold = 3;
    options.module_path = "";
    return options;
  }

  Completion run() {
    session.reset_budgets();
    return session.protect([&] {
      Thread& thread = session.thread();
      thread.push(thread.at(slot));
      thread.call(slot + 1, 1);
      const Value result = thread.pop();
      was_right = result.is_string() && result.as_string()->view() == "ok";
    });
  }

  Session session;
  std::size_t slot = session.thread().size();
  bool was_right = false;
};

// False once `request` is beyond the last one.
bool refuse_one(std::string_view source, BackendKind backend, std::uint64_t request, bool lasting) {
  Trial trial(source, backend);
  State& state = trial.session.state();
  state.heap.verifies = false;  // Or the verifier's own requests would be most of them.
  Completion first;
  bool was_reported = false;
  {
    const Refusal refusal(request, lasting);
    // With no memory at all, not even a diagnostic can be made.
    was_reported = try_allocating([&] { first = trial.run(); });
    if (!refusal.happened()) return false;
  }
  state.heap.verifies = true;
  BOOST_REQUIRE(was_reported || lasting);
  BOOST_REQUIRE_MESSAGE(first.diagnostic ? first.diagnostic->kind == DiagnosticKind::memory_budget
                                         : trial.was_right || !was_reported,
                        (first.diagnostic ? first.diagnostic->message : "a wrong result"));
  BOOST_REQUIRE_EQUAL(verify_heap(state).fault, "");
  const Completion second = trial.run();
  BOOST_REQUIRE_MESSAGE(second.succeeded() && trial.was_right,
                        (second.diagnostic ? second.diagnostic->message : "a wrong result"));
  state.heap.collect(Heap::Scope::full);
  BOOST_REQUIRE_EQUAL(verify_heap(state).fault, "");
  BOOST_REQUIRE(trial.session.close().succeeded());
  return true;
}

// Compiling makes thousands of requests, so past the first few hundred only a sample is refused,
// unless EMBER_REFUSE_ALL is set. A sanitizer is slow, and gets a smaller sample.
std::uint64_t next_request(std::uint64_t request) {
#ifdef EMBER_ADDRESS_SANITIZER
  constexpr std::uint64_t density = 8;
#else
  constexpr std::uint64_t density = 256;
#endif
  return request + 1 + (std::getenv("EMBER_REFUSE_ALL") != nullptr ? 0 : request / density);
}

void refuse_each(std::string_view source) {
  for (const BackendKind backend : {BackendKind::vm, BackendKind::walker}) {
    for (const bool lasting : {false, true}) {
      std::uint64_t request = 1;
      for (bool more = true; more; request = next_request(request)) {
        BOOST_TEST_CONTEXT("request " << request << (lasting ? " and all after it" : "")
                                      << " on backend " << static_cast<int>(backend)) {
          BOOST_TEST_CHECKPOINT("refusing request " << request);
          more = refuse_one(source, backend, request, lasting);
        }
      }
      BOOST_TEST_MESSAGE(request << " requests");
      BOOST_TEST(request > (backend == BackendKind::vm ? 20 : 0));
    }
  }
}

BOOST_AUTO_TEST_SUITE(failed_growth)

BOOST_AUTO_TEST_CASE(of_strings_shapes_and_tables) { refuse_each(strings_and_tables); }
BOOST_AUTO_TEST_CASE(of_the_collectors_lists) { refuse_each(collector); }
BOOST_AUTO_TEST_CASE(of_compiled_code_and_watches) { refuse_each(compiled_code); }
BOOST_AUTO_TEST_CASE(of_stacks_caches_and_loaded_code) { refuse_each(calls); }

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ember
