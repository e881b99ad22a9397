// The parts of Handle that are not templates.
#include "api/core.h"

namespace ember {

Handle::Handle(const Handle& other) {
  if (!other.is_valid()) return;
  EngineCore& core = *other.core_;
  *this = core.handle_of(core.kept[other.index_]);
  if (const std::string_view path = core.path_of(other.index_); !path.empty())
    core.set_path(index_, std::string(path));
}

Handle::~Handle() {
  if (core_) core_->release(index_);
}

bool Handle::is_valid() const { return core_ && core_->session; }

ValueType Handle::type() const {
  return with_value<ValueType>([](Stack& stack, Stack::Slot self) { return stack.type(self); });
}

std::size_t Handle::length() const {
  return with_value<std::size_t>([this](Stack& stack, Stack::Slot self) {
    const Stack::Step start(stack, *this);
    const ValueType type = stack.type(self);
    if (type != ValueType::string && type != ValueType::object)
      stack.expect(self, ValueType::table);
    return read_value<std::size_t>(stack, stack.push_length(self));
  });
}

Handle::Iterator Handle::begin() const {
  EngineCore::alive(core_.get());
  Iterator first(*this);
  ++first;
  return first;
}

Handle::Iterator& Handle::Iterator::operator++() {
  table_.with_value<void>([this](Stack& stack, Stack::Slot table) {
    const Stack::Step start(stack, table_);
    entry_ = {};
    if (!stack.push_next(table, position_)) return;
    const Stack::Step step(stack, Stack::Step::Key{table + 1});
    entry_ = {stack.handle(table + 1), stack.named_handle(table + 2)};
  });
  return *this;
}

}  // namespace ember
