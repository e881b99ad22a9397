// An entity system. A thousand scripts share each frame, and none can hold up the others.
//     c++ -std=c++20 entities.cpp $(pkg-config --cflags --libs ember)
#include <ember/engine.h>

#include <cstdio>
#include <deque>

struct Vector {
  Vector operator+(const Vector& other) const { return {x + other.x, y + other.y}; }

  double x = 0;
  double y = 0;
};

struct Body {
  Vector position;
};

class Creature : public Body {
public:
  int health() const { return health_; }
  void set_health(int health) { health_ = health < 0 ? 0 : health; }

private:
  int health_ = 100;
};

// Each is written as if it had the machine to itself.
constexpr const char* behaviours_source = R"(
  local behaviours = {}

  function behaviours.walker(self)
    local step = Vector(1, 0.5)
    while true do
      self.position = self.position + step
      next_frame()
    end
  end

  function behaviours.mayfly(self)
    while self.health > 0 do
      self.health = self.health - 3
      next_frame()
    end
  end

  -- It needs many frames, and never says where it could stop.
  function behaviours.thinker(self)
    local routes = {}
    for i = 1, 500 do routes[i] = i * 7919 % 1009 end
    table.sort(routes, function(a, b) return a > b end)
    self.position.x = routes[1]
  end

  function behaviours.runaway() while true do end end
  function behaviours.careless(self) self.helth = 1 end
  return behaviours
)";

// The members end in reverse order: the script stops, then the loan ends, then the creature goes.
struct Entity {
  Entity(ember::Engine& engine, const ember::Handle& behaviour)
      : loan(engine.lend(creature)), script(behaviour, loan) {
    script.set_limits({.instructions = 100'000});
  }

  Creature creature;
  ember::Loan loan;
  ember::Task script;
};

void define_classes(ember::Engine& engine) {
  engine.define_class<Vector>("Vector", {{"new", ember::constructors<Vector(double, double)>()},
                                         {"x", &Vector::x},
                                         {"y", &Vector::y},
                                         {"__add", &Vector::operator+}});
  engine.define_class<Body>("Body", {{"position", &Body::position}});
  engine.define_class<Creature, Body>(
      "Creature", {{"health", ember::property(&Creature::health, &Creature::set_health)}});
}

int main() {
  ember::Engine engine;
  define_classes(engine);
  ember::Promise frame_ended;
  engine.define("next_frame", [&] { return ember::Promise(frame_ended); });
  const auto behaviours = engine.evaluate<ember::Handle>(behaviours_source, "behaviours");

  std::deque<Entity> entities;  // It never moves them, which a loan needs.
  for (const auto& [name, count] :
       {std::pair("walker", 897), std::pair("mayfly", 100), std::pair("thinker", 1),
        std::pair("runaway", 1), std::pair("careless", 1)}) {
    for (int made = 0; made < count; ++made) entities.emplace_back(engine, behaviours[name]);
  }

  for (int frame = 1; frame <= 60; ++frame) {
    for (const Entity& entity : entities) {
      try {
        // Instructions make a replay exact. For a share of the clock, give `.time` instead.
        if (!entity.script.is_done()) entity.script.run({.instructions = 3000});
      } catch (const ember::Error& error) {
        std::printf("frame %d: %s\n", frame, error.what());
      }
    }
    std::exchange(frame_ended, {}).resolve();
  }

  int running = 0;
  for (const Entity& entity : entities) running += entity.script.is_done() ? 0 : 1;
  const Vector walked = entities[0].creature.position;
  std::printf("%d of %zu scripts are still running\n", running, entities.size());
  std::printf("a walker is at (%g, %g)\n", walked.x, walked.y);
  std::printf("the thinker chose %g\n", entities[997].creature.position.x);
}
