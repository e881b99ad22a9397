// What the recording has said about each table, function, upvalue and thread.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "recorder/changes.h"
#include "recorder/stacks.h"

namespace ember::recorder {

// Of a table's items, and again of its other fields.
inline constexpr std::size_t max_recorded_entries = 40;

class Objects {
public:
  // The globals and libraries as they are now count as given: only changes to them are reported.
  Objects(Changes& changes, Stacks& stacks);

  // Reports how the object differs from what was last said of it.
  void update(const WeakObject& weak);
  // A collection may have removed entries from these.
  const std::map<std::uint64_t, WeakObject>& weak_tables() const { return weak_tables_; }

private:
  struct RecordedObject {
    std::string description;
    std::vector<std::string> entries;
  };

  std::string describe_table(const WeakObject& weak, RecordedObject& recorded);
  std::string describe_closure(Closure& closure);
  std::string describe_native(Native& native);
  std::string describe_upvalue(Upvalue& upvalue);
  std::string describe_thread(Thread& thread);
  void add_library(Table& table, std::string_view name);

  Changes& changes_;
  Stacks& stacks_;
  std::unordered_map<std::uint64_t, RecordedObject> objects_;
  std::map<std::uint64_t, WeakObject> weak_tables_;
  std::unordered_map<std::uint64_t, std::string> library_names_;
  // A library's number, and the payloads of a key and a value that it began with.
  std::set<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>> given_entries_;
  std::shared_ptr<const Program> script_;  // That of the first closure.
};

}  // namespace ember::recorder
