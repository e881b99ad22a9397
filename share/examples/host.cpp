// A C++ host that asks an untrusted policy about each of its orders.
//     c++ -std=c++20 host.cpp $(pkg-config --cflags --libs ember)
#include <ember/engine.h>

#include <cstdio>

struct Order {
  int total() const { return cents; }
  void flag(const std::string& reason) { flags.push_back(reason); }

  int cents = 0;
  std::vector<std::string> flags;
};

constexpr const char* policy_source = R"(
  local order = ...
  if order:total() > limit("card") then order:flag("over the card limit") end
  while order:total() == 0 do end  -- A mistake, which the budget contains.
  return order:total() < 100000
)";

int main() {
  ember::Engine engine({.limits = {.instructions = 100'000}});
  engine.define("limit", [](std::string_view method) { return method == "card" ? 50'000 : 0; });
  engine.define_class<Order>("Order", {{"total", &Order::total}, {"flag", &Order::flag}});
  const ember::Script policy = engine.compile(policy_source, "policy");

  for (const int cents : {1'999, 0, 75'000, 250'000}) {
    const auto order = std::make_shared<Order>();
    order->cents = cents;
    try {
      // Whatever the policy does to its globals, the next order starts clean.
      ember::Engine sandbox = engine.fresh();
      const bool accepted = sandbox.load(policy).call<bool>(order);
      std::printf("%d: %s\n", cents, accepted ? "accepted" : "refused");
      for (const std::string& flag : order->flags) std::printf("  %s\n", flag.c_str());
    } catch (const ember::Error& error) {
      std::printf("%d: line %u: %s\n", cents, error.place.line, error.message.c_str());
    }
  }
}
