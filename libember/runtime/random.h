// Random numbers from xoshiro256** (Blackman and Vigna), seeded and scaled so that a given seed
// yields the sequence that it does in Lua 5.4. Compiled code draws from it too.
#pragma once

#include <array>
#include <bit>

#include "runtime/resource.h"

namespace ember {

class RandomGenerator : public Userdata {
public:
  bool is_seeded() const { return words_ != decltype(words_){}; }
  void seed(Unsigned first, Unsigned second) {
    words_ = {first, 0xFF, second, 0};
    for (int count = 0; count < 16; ++count) next();  // Spreads the seed through all the words.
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

  // These two start from bits that `next` gave.
  static double fraction(Unsigned bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }
  Integer between(Unsigned bits, Integer low, Integer high) {
    // Drawing again, rather than taking a remainder, leaves no bias.
    const Unsigned span = static_cast<Unsigned>(high) - static_cast<Unsigned>(low);
    const Unsigned mask = span == 0 ? 0 : ~Unsigned{0} >> std::countl_zero(span);
    while ((bits & mask) > span) bits = next();
    return static_cast<Integer>(static_cast<Unsigned>(low) + (bits & mask));
  }

private:
  std::array<Unsigned, 4> words_{};
};

}  // namespace ember
