// Chooses the lowering of each function in runtime/intrinsic.h.
#include "jit/frontend/intrinsics.h"

#include <cmath>
#include <utility>

namespace ember::jit {
namespace {

ResultCount choose_lowering(const IntrinsicCall& call) {
  switch (call.native.intrinsic) {
    case Intrinsic::assert_true: return lower_assert(call);
    case Intrinsic::get_metatable: return lower_get_metatable(call);
    case Intrinsic::ipairs: return lower_ipairs(call);
    case Intrinsic::pairs: return lower_pairs(call);
    case Intrinsic::raw_equal: return lower_raw_equal(call);
    case Intrinsic::raw_get: return lower_raw_get(call);
    case Intrinsic::raw_length: return lower_raw_length(call);
    case Intrinsic::raw_set: return lower_raw_set(call);
    case Intrinsic::select: return lower_select(call);
    case Intrinsic::set_metatable: return lower_set_metatable(call);
    case Intrinsic::type: return lower_type(call);
    case Intrinsic::math_abs: return lower_abs(call);
    case Intrinsic::math_acos: return lower_float_function(call, std::acos);
    case Intrinsic::math_asin: return lower_float_function(call, std::asin);
    case Intrinsic::math_atan: return lower_atan(call);
    case Intrinsic::math_ceil: return lower_rounding(call, Operation::ceiling);
    case Intrinsic::math_cos: return lower_float_function(call, std::cos);
    case Intrinsic::math_exp: return lower_float_function(call, std::exp);
    case Intrinsic::math_floor: return lower_rounding(call, Operation::floor);
    case Intrinsic::math_fmod: return lower_fmod(call);
    case Intrinsic::math_log: return lower_float_function(call, std::log);
    case Intrinsic::math_max: return lower_extreme(call, true);
    case Intrinsic::math_min: return lower_extreme(call, false);
    case Intrinsic::math_pow: return lower_pow(call);
    case Intrinsic::math_random: return lower_random(call);
    case Intrinsic::math_sin: return lower_float_function(call, std::sin);
    case Intrinsic::math_sqrt: return lower_sqrt(call);
    case Intrinsic::math_tan: return lower_float_function(call, std::tan);
    case Intrinsic::math_type: return lower_math_type(call);
    case Intrinsic::string_byte: return lower_byte(call);
    case Intrinsic::string_char: return lower_char(call);
    case Intrinsic::string_length: return lower_string_length(call);
    case Intrinsic::string_sub: return lower_sub(call);
    case Intrinsic::string_unpack: return lower_string_unpack(call);
    case Intrinsic::table_insert: return lower_insert(call);
    case Intrinsic::table_remove: return lower_remove(call);
    case Intrinsic::table_unpack: return lower_table_unpack(call);
    // See generic_for.cpp and inlining.cpp for the last four.
    case Intrinsic::none:
    case Intrinsic::read_only:
    case Intrinsic::coroutine_resume:
    case Intrinsic::coroutine_wrapper:
    case Intrinsic::coroutine_yield:
    case Intrinsic::ipairs_step:
    case Intrinsic::next:
    case Intrinsic::pcall:
    case Intrinsic::xpcall: break;
  }
  return declined;
}

}  // namespace

ResultCount lower_intrinsic(Walk& walk, const Call& call, Native& native) {
  if (!walk.may(Optimization::intrinsics) || walk.here.has_failed(IntrinsicCall::plain))
    return declined;
  [[maybe_unused]] const LibraryEffects declared = effects_of(native.intrinsic);
  KnownMemory::Shared& touched = walk.flow.reachable_memory();
  touched.read = touched.written = 0;
  const ResultCount results = choose_lowering({call, walk, native});
  assert((touched.written & ~memory_of(declared.writes)) == 0);
  assert((touched.read & all_mutable_memory & ~memory_of(declared.reads | declared.writes)) == 0);
  return results;
}

}  // namespace ember::jit
