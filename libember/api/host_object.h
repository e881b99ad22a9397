// An object of a host's class, as a script holds it.
#pragma once

#include <boost/container/small_vector.hpp>

#include "api/host_class.h"
#include "runtime/thread.h"

namespace ember {

class HostObject final : public Userdata {
public:
  HostObject(HostClass& type, void* address, bool is_const)
      : type(&type), address(address), is_const(is_const) {}

  // Null unless the value is one.
  static HostObject* from(const Value& value) {
    if (!value.is_userdata()) return nullptr;
    Userdata& userdata = *value.as_userdata();
    return typeid(userdata) == typeid(HostObject) ? static_cast<HostObject*>(&userdata) : nullptr;
  }

  void trace(Marker& marker) override;

  bool is_owned() const { return sole || shared; }
  // Once it is false, it stays so, and `address` must not be followed.
  bool is_alive() const {
    return loans > 0 || is_owned() || (whole != nullptr && whole->is_alive());
  }
  bool is_same_as(const HostObject& other) const;
  // The one whose ownership covers this one, or else the outermost.
  HostObject& owner() { return is_owned() || whole == nullptr ? *this : whole->owner(); }

  HostClass* type;  // The most derived that is known.
  void* address;
  bool is_const;
  bool was_released = false;  // The host took it as a `std::unique_ptr`.

  // What keeps the C++ object alive: any of these will do.
  int loans = 0;
  SoleObject sole{nullptr, nullptr};  // It moves to `shared` when the host asks for a share.
  std::shared_ptr<void> shared;
  HostObject* whole = nullptr;  // An object that this one lies inside.

  int users = 0;  // See ArgumentsInUse.
};

// For one C++ scope, notes that the running host function, if there is one, may still use its
// arguments. So a script that it calls cannot have the host destroy one of them.
class ArgumentsInUse {
public:
  explicit ArgumentsInUse(Thread& thread);
  ArgumentsInUse(const ArgumentsInUse&) = delete;
  ArgumentsInUse& operator=(const ArgumentsInUse&) = delete;
  ~ArgumentsInUse() {
    for (HostObject* object : objects_) --object->users;
  }

  // Throws a usage error if the loan of one has ended since, so that the function does not go on.
  void check_still_alive() const;

private:
  boost::container::small_vector<HostObject*, 2> objects_;
};

}  // namespace ember
