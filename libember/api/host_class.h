// The host's classes in one engine: their bases, and the tables through which scripts use them.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ember/class.h"
#include "runtime/table.h"

namespace ember {

// Its tables are kept by handles that are never released.
struct HostClass {
  struct Base {
    HostClass* type;
    void* (*convert)(void*);
  };

  // The address of an object of this class as one of `wanted`, or null if it is not one.
  void* convert(void* object, std::type_index wanted) const {
    return type == wanted ? object : convert_to_base(object, wanted);
  }
  void* convert_to_base(void* object, std::type_index wanted) const;
  bool derives_from(std::type_index wanted) const;

  std::type_index type;
  std::size_t size;
  std::string name;
  std::vector<Base> bases{};
  // By name, with what is inherited. Getters and setters are natives; see runtime/host_members.h.
  Table* members = nullptr;
  Table* getters = nullptr;
  Table* setters = nullptr;
  Table* metatable = nullptr;
  // Only for a class with no base, and null until it is needed: a weak table from the address of
  // each object, or of this part of it, to its userdata.
  Table* objects = nullptr;
};

class HostClasses {
public:
  void define(Stack& stack, const ClassDefinition& definition);
  HostClass* find(std::type_index type) const {
    const auto found = by_type_.find(type);
    return found != by_type_.end() ? found->second : nullptr;
  }
  // Throws a usage error if there is none.
  HostClass& get(std::type_index type) const;
  const std::vector<std::unique_ptr<HostClass>>& all() const { return classes_; }

private:
  std::vector<std::unique_ptr<HostClass>>
      classes_;  // One that was replaced may still have objects.
  std::map<std::type_index, HostClass*> by_type_;
};

// As the C++ source has it.
std::string name_of(std::type_index type);
// Throws a usage error if a name is repeated, or a member is a property.
void check_plain_members(const Members& members);

}  // namespace ember
