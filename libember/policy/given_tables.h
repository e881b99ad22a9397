// The tables that a run was given, and the way back from each to its place in a document.
//
// Most runs find nothing, so no table carries a position. They are only listed in the order they
// were made, and one walk of the documents in that order places all of a run's findings.
#pragma once

#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "policy/documents.h"
#include "runtime/state.h"

namespace ember::policy {

class GivenTables {
public:
  // Pushes the document's value. The document must outlive this.
  void push(Thread& thread, const Document& document);

  // Notes that the finding with that index is about a table, or about one of its keys. It does
  // nothing for any other value.
  void point(State& state, std::size_t finding, const Value& table, const Value& key);
  // Gives those findings their places and paths, unless a script made the table.
  void place(std::vector<Finding>& findings);

private:
  struct Target {
    std::size_t finding;
    std::variant<std::monostate, Integer, std::string> key;
  };
  class Walk;

  // It keeps them all alive, so no other table can take the address of one.
  Table* tables_ = nullptr;
  std::vector<const Document*> documents_;
  std::unordered_map<const Table*, std::vector<Target>> targets_;
};

// Where the document starts.
Place start_of(const Document& document);

}  // namespace ember::policy
