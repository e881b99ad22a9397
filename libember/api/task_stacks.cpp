// Mapping a task's stack, and packing it away.
#include "api/task_stacks.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <new>

#include "walker/native_stack.h"

namespace ember {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;
// What the manual asks of any thread that calls the engine, and as much again for a C module.
constexpr std::size_t stack_size = NativeStack::frame_growth * 3 * mebibyte / 2;
// What one page table covers. A stack has its own, so that packing frees that too. The rest of the
// reserved range guards against overflow.
constexpr std::size_t alignment = 2 * mebibyte;
constexpr std::size_t reserved_size = stack_size + 2 * alignment;
constexpr std::size_t max_spares = 8;

void* reserve(void* address) {
  const int placing = address != nullptr ? MAP_FIXED : 0;
  return mmap(address, reserved_size, PROT_NONE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK | placing, -1, 0);
}

bool make_usable(std::span<char> memory) {
  return mprotect(memory.data(), memory.size(), PROT_READ | PROT_WRITE) == 0;
}

}  // namespace

TaskStack::TaskStack() : reserved_(reserve(nullptr)) {
  if (reserved_ == MAP_FAILED) throw std::bad_alloc();
  char* end = static_cast<char*>(reserved_) + reserved_size;
  end -= reinterpret_cast<std::uintptr_t>(end) % alignment;
  memory_ = {end - stack_size, end};
  if (make_usable(memory_)) return;
  munmap(reserved_, reserved_size);
  throw std::bad_alloc();
}

TaskStack::~TaskStack() { munmap(reserved_, reserved_size); }

void TaskStack::pack() {
  const std::span<char> in_use(flow->stack_pointer(), memory_.data() + memory_.size());
  unpoison(in_use.data(), in_use.size());
  packed.assign(in_use.begin(), in_use.end());
  reserve(reserved_);
}

void TaskStack::unpack() {
  if (packed.empty()) return;
  if (!make_usable(memory_)) throw std::bad_alloc();
  std::ranges::copy(packed, flow->stack_pointer());
  packed = std::vector<char>();
}

TaskStacks::Position TaskStacks::borrow(TaskCore& holder) {
  if (spare_.empty()) spare_.emplace_back();
  borrowed_.splice(borrowed_.begin(), spare_, spare_.begin());
  borrowed_.front().holder = &holder;
  return borrowed_.begin();
}

void TaskStacks::give_back(Position stack) {
  stack->flow.reset();
  spare_.splice(spare_.begin(), borrowed_, stack);
  if (spare_.size() > max_spares) spare_.pop_back();
}

}  // namespace ember
