// Library functions that become a few nodes. As in the interpreter, each covers only the plain
// case: where one of its guards keeps failing, the next compilation makes the call.
#pragma once

#include "jit/frontend/calls.h"

namespace ember::jit {

// How many results were written, from the callee's slot up. Nothing if the call has to be made, and
// then nothing was written.
using ResultCount = std::optional<int>;
inline constexpr ResultCount declined;

ResultCount lower_intrinsic(Walk& walk, const Call& call, Native& native);

// One call of a known function, with the steps that every lowering below is made of.
struct IntrinsicCall : Call {
  static constexpr Speculation plain = Speculation::fast_path;

  // These number the arguments from 1.
  Tagged argument(int number) const { return walk.frame.read(argument_slot(number)); }
  Ref expect(int number, Tag tag) const { return walk.guards.expect(argument(number), tag, plain); }
  void require(Test test) const { walk.guards.require(test, plain); }
  int give(Tagged result) const {
    walk.frame.write(slot, result);
    return 1;
  }

  Walk& walk;
  Native& native;
};

// base_intrinsics.cpp.
ResultCount lower_assert(const IntrinsicCall& call);
ResultCount lower_type(const IntrinsicCall& call);
ResultCount lower_select(const IntrinsicCall& call);
ResultCount lower_raw_equal(const IntrinsicCall& call);

// table_intrinsics.cpp.
ResultCount lower_pairs(const IntrinsicCall& call);
ResultCount lower_ipairs(const IntrinsicCall& call);
ResultCount lower_get_metatable(const IntrinsicCall& call);
ResultCount lower_set_metatable(const IntrinsicCall& call);
ResultCount lower_raw_get(const IntrinsicCall& call);
ResultCount lower_raw_set(const IntrinsicCall& call);
ResultCount lower_raw_length(const IntrinsicCall& call);
ResultCount lower_insert(const IntrinsicCall& call);
ResultCount lower_remove(const IntrinsicCall& call);
ResultCount lower_table_unpack(const IntrinsicCall& call);

// math_intrinsics.cpp.
ResultCount lower_abs(const IntrinsicCall& call);
ResultCount lower_rounding(const IntrinsicCall& call, Operation rounding);
ResultCount lower_extreme(const IntrinsicCall& call, bool greatest);
ResultCount lower_sqrt(const IntrinsicCall& call);
ResultCount lower_float_function(const IntrinsicCall& call, double (*function)(double));
ResultCount lower_atan(const IntrinsicCall& call);
ResultCount lower_fmod(const IntrinsicCall& call);
ResultCount lower_pow(const IntrinsicCall& call);
ResultCount lower_math_type(const IntrinsicCall& call);
ResultCount lower_random(const IntrinsicCall& call);

// string_intrinsics.cpp.
ResultCount lower_byte(const IntrinsicCall& call);
ResultCount lower_char(const IntrinsicCall& call);
ResultCount lower_string_length(const IntrinsicCall& call);
ResultCount lower_sub(const IntrinsicCall& call);
ResultCount lower_string_unpack(const IntrinsicCall& call);

}  // namespace ember::jit
