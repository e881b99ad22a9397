// `math.random` and `math.randomseed`.
#include "stdlib/math_random.h"

#include <unistd.h>

#include "runtime/random.h"
#include "stdlib/library.h"

namespace ember {
namespace {

class Generator : public RandomGenerator {
public:
  explicit Generator(const LibraryOptions& options) : options_(options) {}

  // Most scripts never ask for a number, so the first seed waits until one does.
  void prepare(const NativeCall& call) {
    if (is_seeded()) return;
    std::array<Unsigned, 2> words = {static_cast<Unsigned>(options_.seed.value_or(0)), 0};
    if (!options_.seed && getentropy(words.data(), sizeof words) != 0) {
      call.fail("the system has no source of randomness");
    }
    seed(words[0], words[1]);
  }

private:
  const LibraryOptions& options_;
};

Generator& generator_of(const NativeCall& call) {
  return *static_cast<Generator*>(call.self().values()[0].as_userdata());
}

Outcome math_random(NativeCall call) {
  Generator& generator = generator_of(call);
  generator.prepare(call);
  const Unsigned bits = generator.next();
  if (call.count() == 0) return call.result(Value::floating(Generator::fraction(bits)));
  if (call.count() > 2) call.fail("wrong number of arguments");
  const Integer low = call.count() == 2 ? call.check_integer(1) : 1;
  const Integer high = call.check_integer(call.count());
  if (call.count() == 1 && high == 0) return call.result(Value(Tag::integer, bits));
  if (low > high) call.argument_error(1, "interval is empty");
  return call.result(Value::integer(generator.between(bits, low, high)));
}

// With no arguments the new seed comes from the old one, so that a fixed seed fixes the whole run.
Outcome math_randomseed(NativeCall call) {
  Generator& generator = generator_of(call);
  const bool given = call.count() > 0;
  if (!given) generator.prepare(call);
  const Unsigned first = given ? call.check_integer(1) : generator.next();
  const Unsigned second = given ? call.optional_integer(2, 0) : generator.next();
  generator.seed(first, second);
  call.push(Value(Tag::integer, first));
  call.push(Value(Tag::integer, second));
  return Outcome::values(2);
}

constexpr LibraryFunction functions[] = {
    {"random", math_random, Intrinsic::math_random},
    {"randomseed", math_randomseed},
};

}  // namespace

void add_random_functions(Thread& thread, Table* library, const LibraryOptions& options) {
  const Value generator = thread.state.heap.make_resource<Generator>(0, options);
  thread.push(generator);
  add_functions(thread.state, library, functions, generator);
}

}  // namespace ember
