// Random numbers from xoshiro256** (Blackman and Vigna), seeded and scaled so that a given seed
// yields the sequence that it does in Lua 5.4.
#include "stdlib/math_random.h"

#include <unistd.h>

#include <bit>

#include "stdlib/library.h"

namespace ember {
namespace {

class Generator : public Userdata {
public:
  explicit Generator(const LibraryOptions& options) : options_(options) {}

  void seed(Unsigned first, Unsigned second) {
    words_ = {first, 0xFF, second, 0};
    seeded_ = true;
    for (int count = 0; count < 16; ++count) next();  // Spreads the seed through all the words.
  }

  // Most scripts never ask for a number, so the first seed waits until one does.
  void prepare(const NativeCall& call) {
    if (seeded_) return;
    std::array<Unsigned, 2> words = {static_cast<Unsigned>(options_.seed.value_or(0)), 0};
    if (!options_.seed && getentropy(words.data(), sizeof words) != 0) {
      call.fail("the system has no source of randomness");
    }
    seed(words[0], words[1]);
  }

  Unsigned next() {
    auto& [a, b, c, d] = words_;
    const Unsigned result = std::rotl(b * 5, 7) * 9;
    const Unsigned shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

private:
  const LibraryOptions& options_;
  std::array<Unsigned, 4> words_{};
  bool seeded_ = false;
};

Generator& generator_of(const NativeCall& call) {
  return *static_cast<Generator*>(call.self().values()[0].as_userdata());
}

Outcome math_random(NativeCall call) {
  Generator& generator = generator_of(call);
  generator.prepare(call);
  // A call that fails still uses up a number. One that is made speculatively may yet be made again,
  // so it draws only once nothing can fail.
  call.thread().reserve(1);
  const auto early = call.state().speculating ? std::nullopt : std::optional(generator.next());
  const auto draw = [&] { return early ? *early : generator.next(); };
  if (call.count() == 0)
    return call.result(Value::floating(static_cast<double>(draw() >> 11) * 0x1p-53));
  if (call.count() > 2) call.fail("wrong number of arguments");
  const Integer low = call.count() == 2 ? call.check_integer(1) : 1;
  const Integer high = call.check_integer(call.count());
  if (call.count() == 1 && high == 0) return call.result(Value(Tag::integer, draw()));
  if (low > high) call.argument_error(1, "interval is empty");

  // Drawing again, rather than taking a remainder, leaves no bias.
  const Unsigned span = static_cast<Unsigned>(high) - static_cast<Unsigned>(low);
  const Unsigned mask = span == 0 ? 0 : ~Unsigned{0} >> std::countl_zero(span);
  Unsigned bits = draw();
  while ((bits & mask) > span) bits = generator.next();
  return call.result(Value(Tag::integer, static_cast<Unsigned>(low) + (bits & mask)));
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
    {"random", math_random, Intrinsic::repeatable},
    {"randomseed", math_randomseed},
};

}  // namespace

void add_random_functions(Thread& thread, Table* library, const LibraryOptions& options) {
  const Value generator = thread.state.heap.make_resource<Generator>(0, options);
  thread.push(generator);
  add_functions(thread.state, library, functions, generator);
}

}  // namespace ember
