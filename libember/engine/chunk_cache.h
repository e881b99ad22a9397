// Programs that generate code often load the same text over and over. Once one has, its closures
// share one function: compiled, linked and warmed up only once. A script cannot tell, since each
// closure has upvalues of its own and `load` charges the same either way.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/state.h"

namespace ember {

class Function;

class ChunkCache : public Resource {
public:
  struct Key {
    std::string_view chunk;
    std::string_view name;
    bool from_file;
  };

  explicit ChunkCache(State& state) : state_(state) {}

  struct Lookup {
    Function* main = nullptr;  // Null if the chunk has to be compiled.
    Integer cost = 0;          // What was charged for compiling it.
    bool is_worth_keeping = false;
  };
  // Counts one more load of the chunk.
  Lookup look_up(const Key& key);
  // Holds the function weakly. It may collect.
  void keep(const Key& key, Function& main, Integer cost);

  void trace(Marker& marker) override;
  void forget_dead(const Marker& marker) override;

private:
  static constexpr std::size_t place_count = 256;

  struct Kept {
    std::size_t bytes() const { return sizeof *this + chunk.size() + name.size(); }

    Function* main;
    Integer cost;
    std::string chunk;
    std::string name;
    bool from_file;
  };
  // Chunks with one hash share a history, which does no harm.
  struct History {
    std::uint32_t hash = 0;
    std::uint32_t loads = 0;      // Zero in an empty place.
    std::uint64_t last_load = 0;  // A count of instructions.
    std::unique_ptr<Kept> kept;
  };

  History& history_of(const Key& key);
  void drop(History& history);

  State& state_;
  std::array<History, place_count> places_;  // Open addressing.
  std::size_t count_ = 0;
};

}  // namespace ember
