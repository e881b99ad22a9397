// Classes of the host's: their members, their bases, and who owns their objects.
#include "host_fixture.h"

using namespace ember;
using namespace ember::testing;

namespace {

struct Vector {
  Vector operator+(const Vector& other) const { return {x + other.x, y + other.y}; }
  bool operator==(const Vector&) const = default;

  double x = 0;
  double y = 0;
};

struct Named {
  std::string name = "unnamed";
};

struct Entity {
  Entity() { ++count; }
  Entity(const Entity& other) : position(other.position), health_(other.health_) { ++count; }
  Entity& operator=(const Entity&) = delete;
  virtual ~Entity() { --count; }

  virtual std::string kind() const { return "entity"; }
  int health() const { return health_; }
  void set_health(int health) {
    if (health < 0) throw std::range_error("health cannot be negative");
    health_ = health;
  }

  static inline int count = 0;
  Vector position;
  int steps = 0;
  const int id = 7;

private:
  int health_ = 100;
};

// The first base is not at the object's own address.
struct Player : Named, Entity {
  std::string kind() const override { return "player"; }
  int score = 0;
};

void define_classes(Engine& engine) {
  engine.define_class<Vector>(
      "Vector",
      {{"new", constructors<Vector(), Vector(double, double)>()},
       {"x", &Vector::x},
       {"y", &Vector::y},
       {"unit", Vector{1, 0}},
       {"__add", &Vector::operator+},
       {"__eq", &Vector::operator==},
       {"__mul", overload([](const Vector& self, double by) {
    return Vector{self.x * by, 0}; },
                          [](double by, const Vector& self) {
    return Vector{0, self.y * by}; })},
       {"__unm", [](const Vector& self) {
    return Vector{-self.x, -self.y}; }},
       {"__lt", [](const Vector& left, const Vector& right) {
    return left.x < right.x; }},
       {"__len", [](const Vector&) {
    return 2; }},
       {"__call", [](const Vector& self, int axis) {
    return axis == 1 ? self.x : self.y; }},
       {"__concat", [](const Vector&, const std::string& text) {
    return "v" + text; }},
       {"__close", [](Vector& self) {
    self.x = -1; }},
       {"__tostring", [](const Vector& self) {
    return std::to_string(int(self.x)); }}});
  engine.define_class<Named>("Named", {{"name", &Named::name}});
  engine.define_class<Entity>("Entity", {{"new", constructors<Entity()>()},
                                         {"kind", &Entity::kind},
                                         {"health", property(&Entity::health, &Entity::set_health)},
                                         {"position", &Entity::position},
                                         {"steps", &Entity::steps},
                                         {"steps_taken", read_only(&Entity::steps)},
                                         {"id", &Entity::id},
                                         {"itself", [](Entity& self) -> Entity& { return self; }},
                                         {"count", read_only(&Entity::count)}});
  engine.define_class<Player, Named, Entity>(
      "Player", {{"new", constructors<Player()>()}, {"score", &Player::score}});
}

void with_classes(const std::function<void(Engine&)>& test) {
  on_each_runner([&](Engine& engine) {
    define_classes(engine);
    Engine fresh = engine.fresh();
    test(fresh);
  });
  BOOST_TEST(Entity::count == 0);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(classes)

BOOST_AUTO_TEST_CASE(members_and_properties) {
  with_classes([](Engine& engine) {
    engine.evaluate("e = Entity() e.health = e.health - 1 e.position.x = 3 e.steps = 2");
    const auto entity = engine.get<std::shared_ptr<Entity>>("e");
    BOOST_TEST(entity->health() == 99);
    BOOST_TEST(entity->position.x == 3);
    BOOST_TEST(engine.evaluate<bool>("return e.steps_taken == 2 and e.id == 7 and not e.other"));
    BOOST_TEST(error_of(engine, "e.id = 1").message == "the member 'id' of Entity is read-only");
    BOOST_TEST(error_of(engine, "e.steps_taken = 1").message.ends_with("read-only"));
    BOOST_TEST(error_of(engine, "e.kind = 1").message.ends_with("read-only"));
    BOOST_TEST(error_of(engine, "e.helth = 1").message == "Entity has no member 'helth'");
    BOOST_TEST(error_of(engine, "e.health = -1").message == "health cannot be negative");
    BOOST_TEST(error_of(engine, "e.steps = 'x'").message ==
               "Entity.steps: number expected, got string");
    BOOST_TEST(error_of(engine, "return e.helth + 1").help == "did you mean `health`?");
  });
}

BOOST_AUTO_TEST_CASE(constructors_and_static_members) {
  with_classes([](Engine& engine) {
    engine.evaluate(R"(
      assert(Vector(1, 2).y == 2 and Vector.new(3, 4).x == 3 and Vector:new(5, 6).x == 5)
      assert(Vector().x == 0 and Vector.unit.x == 1)
      local entity, player = Entity(), Player()
      assert(Entity.count == 2 and entity.count == 2)
      function Entity:heal() self.health = 200 end
      player:heal()
      assert(player.health == 200))");
    BOOST_TEST(error_of(engine, "Vector('x')").message == "no overload of 'Vector' takes (string)");
    BOOST_TEST(error_of(engine, "Entity.count = 1").message.ends_with("read-only"));
    BOOST_TEST(error_of(engine, "Entity.__gc = print").message.ends_with("a metamethod"));
  });
}

BOOST_AUTO_TEST_CASE(a_static_member_can_be_set) {
  struct Settings {};
  on_each_runner([](Engine& engine) {
    int level = 1;
    engine.define_class<Settings>("Settings", {{"level", &level}});
    engine.set("settings", Settings());
    engine.evaluate("Settings.level = 5 for i = 1, 9 do settings.level = settings.level + 1 end");
    BOOST_TEST(level == 14);
  });
}

BOOST_AUTO_TEST_CASE(operators) {
  with_classes([](Engine& engine) {
    BOOST_TEST(engine.evaluate<bool>(R"(
      local a, b = Vector(1, 2), Vector(3, 4)
      assert(a + b == Vector(4, 6) and a ~= b and a ~= io.stdout and -a == Vector(-1, -2))
      assert((a * 2).x == 2 and (2 * a).y == 4 and a < b and not (a > b))
      assert(#a == 2 and a(2) == 2 and a .. "!" == "v!" and tostring(b) == "3")
      do local closed <close> = a end
      return a.x == -1)"));
    BOOST_TEST(error_of(engine, "return Vector() - 1").message ==
               "attempt to perform arithmetic on a Vector value");
  });
}

BOOST_AUTO_TEST_CASE(a_class_can_index_for_itself) {
  struct Row {
    std::array<int, 3> cells{};
  };
  on_each_runner([](Engine& engine) {
    engine.define_class<Row>(
        "Row",
        {{"size", property([](const Row& row) { return row.cells.size(); })},
         {"__index", [](const Row& row, std::size_t at) { return row.cells.at(at - 1); }},
         {"__newindex", [](Row& row, std::size_t at, int to) { row.cells.at(at - 1) = to; }}});
    engine.set("row", Row());
    BOOST_TEST(engine.evaluate<int>("for i = 1, row.size do row[i] = i * i end return row[3]") ==
               9);
  });
}

BOOST_AUTO_TEST_CASE(a_derived_object_serves_for_its_bases) {
  with_classes([](Engine& engine) {
    engine.define("name_of", [](const Named& named) { return named.name; });
    engine.define("score_of", [](Player& player) { return player.score; });
    const auto player = std::make_shared<Player>();
    engine.set("p", std::shared_ptr<Entity>(player));
    BOOST_TEST(engine.evaluate<std::string>(
                   "p.name, p.score, p.steps = 'ada', 3, 4 return name_of(p) .. p:kind() .. "
                   "score_of(p)") == "adaplayer3");
    BOOST_TEST(player->steps == 4);
    BOOST_TEST(engine.get<std::shared_ptr<Named>>("p") == player);
    BOOST_TEST(error_of(engine, "score_of(Entity())").message ==
               "bad argument #1 to 'score_of' (Player expected, got Entity)");
    BOOST_TEST(error_of(engine, "Entity.kind(Vector())").message ==
               "bad argument #1 to 'kind' (Entity expected, got Vector)");
  });
}

BOOST_AUTO_TEST_CASE(a_virtual_base_is_reached_either_way) {
  struct Node : std::enable_shared_from_this<Node> {
    virtual ~Node() = default;
    static int version() noexcept { return 2; }
    std::function<int(int)> on_event;
    int depth = 1;
  };
  struct Left : virtual Node {};
  struct Right : virtual Node {};
  struct Both : Left, Right {};
  on_each_runner([](Engine& engine) {
    engine.define_class<Node>(
        "Node",
        {{"depth", &Node::depth}, {"on_event", &Node::on_event}, {"version", &Node::version}});
    engine.define_class<Left, Node>("Left", {});
    engine.define_class<Right, Node>("Right", {});
    engine.define_class<Both, Left, Right>("Both", {});
    const auto both = std::make_shared<Both>();
    engine.define("sides", [&] { return std::tuple<Left*, Right*>(both.get(), both.get()); });
    engine.evaluate(R"(
      local left, right = sides()
      assert(rawequal(left, right) and left.on_event == nil)
      left.depth, right.on_event = Both.version(), function(n) return n + right.depth end)");
    BOOST_TEST(both->on_event(1) == 3);
  });
}

BOOST_AUTO_TEST_CASE(containers_hold_objects) {
  with_classes([](Engine& engine) {
    engine.define("make", [] {
      std::vector<std::unique_ptr<Entity>> made;
      made.push_back(std::make_unique<Player>());
      return made;
    });
    engine.define("last", [](const std::vector<Vector>& all, Entity* entity) {
      return entity == nullptr ? std::optional(all.back()) : std::nullopt;
    });
    BOOST_TEST(engine.evaluate<std::string>("return make()[1]:kind()") == "player");
    BOOST_TEST(engine.evaluate<int>("return last {Vector(), Vector(1, 2)}.y") == 2);
    BOOST_TEST(error_of(engine, "last {Entity()}")
                   .message.ends_with("([1]: Vector expected, got Entity)"));
  });
}

BOOST_AUTO_TEST_CASE(one_object_is_one_key) {
  with_classes([](Engine& engine) {
    const auto player = std::make_shared<Player>();
    engine.define("get", [&] { return std::shared_ptr(player); });
    engine.define("as_named", [&] { return std::shared_ptr<Named>(player); });
    engine.define("as_entity", [&] { return std::shared_ptr<Entity>(player); });
    BOOST_TEST(engine.evaluate<int>(R"(
      local keys = {[as_named()] = 1, [get().position] = 10}
      collectgarbage()
      return keys[get()] + keys[as_entity()] + keys[get():itself()] + keys[get().position])") ==
               13);
  });
}

BOOST_AUTO_TEST_CASE(values_are_copied_and_parts_keep_their_whole) {
  with_classes([](Engine& engine) {
    Vector original{1, 2};
    engine.set("copy", original);
    BOOST_TEST(engine.evaluate<Vector>("copy.x = 5 return copy").x == 5);
    BOOST_TEST(original.x == 1);
    engine.evaluate("part = Entity().position collectgarbage() part.x = 1");
    BOOST_TEST(Entity::count == 1);
    engine.evaluate("part = nil collectgarbage()");
    BOOST_TEST(Entity::count == 0);
  });
}

BOOST_AUTO_TEST_CASE(a_const_object_cannot_be_changed) {
  with_classes([](Engine& engine) {
    engine.set("e", std::make_shared<const Entity>());
    BOOST_TEST(engine.evaluate<std::string>("return e:kind() .. e.health") == "entity100");
    BOOST_TEST(error_of(engine, "e.health = 1").message ==
               "Entity.health: Entity expected, got const Entity");
    BOOST_TEST(error_of(engine, "e.position.x = 1").message.ends_with("got const Vector"));
    BOOST_TEST(error_of([&] { engine.get<std::shared_ptr<Entity>>("e"); }).message ==
               "e: Entity expected, got const Entity");
  });
}

BOOST_AUTO_TEST_CASE(a_unique_object_has_one_owner) {
  with_classes([](Engine& engine) {
    std::unique_ptr<Entity> taken;
    engine.define("take", [&](std::unique_ptr<Entity> given, int) { taken = std::move(given); });
    engine.define("both", [](Entity&, std::unique_ptr<Entity>) {});
    engine.define("visit", [](Entity&, const std::function<void()>& visit) { visit(); });
    engine.set("e", std::make_unique<Player>());
    engine.set("shared", std::make_shared<Entity>());
    BOOST_TEST(error_of(engine, "take(e, 'x')").message.starts_with("bad argument #2"));
    BOOST_TEST(error_of(engine, "both(e, e)").message.ends_with("it is in use)"));
    BOOST_TEST(
        error_of(engine, "visit(e, function() take(e, 1) end)").message.ends_with("in use)"));
    BOOST_TEST(error_of(engine, "take(shared, 1)").message.ends_with("it is shared)"));
    engine.evaluate("part = e.position take(e, 1)");
    BOOST_TEST(taken->kind() == "player");
    taken.reset();
    BOOST_TEST(error_of(engine, "return e.steps").message ==
               "Entity.steps: the Player has been given to the host");
    BOOST_TEST(error_of(engine, "return part.x").message.ends_with("given to the host"));
  });
}

BOOST_AUTO_TEST_CASE(a_returned_loan_is_an_error) {
  with_classes([](Engine& engine) {
    auto entity = std::make_unique<Entity>();
    engine.define("find", [pointer = entity.get()] { return pointer; });
    Loan loan = engine.lend(*entity);
    engine.evaluate("e = find() part = e.position e.steps = 3");
    BOOST_TEST(entity->steps == 3);
    BOOST_TEST(error_of([&] { engine.get<std::shared_ptr<Entity>>("e"); }).message ==
               "e: the Entity is borrowed, so it cannot be shared");
    loan.end();
    BOOST_TEST(error_of(engine, "find()").message.starts_with("nothing keeps this"));
    BOOST_TEST(misuse([&] { engine.set("again", loan); }).ends_with("its loan has ended"));

    // A new loan of the same address does not bring the old one back.
    loan = engine.lend(*entity);
    BOOST_TEST(engine.evaluate<bool>("return find() ~= e and not pcall(e.kind, e)"));
    loan.end();
    entity.reset();
    for (const char* use : {"return e.steps", "e.steps = 1", "e:kind()", "return part.x"}) {
      BOOST_TEST(error_of(engine, use).message.find("has ended") != std::string::npos, use);
    }
  });
}

BOOST_AUTO_TEST_CASE(an_argument_is_lent_for_its_call) {
  with_classes([](Engine& engine) {
    Entity entity;
    const Handle keep = engine.load("kept = ... kept.steps = 1 assert(not select(2, ...))");
    keep.call(entity);
    BOOST_TEST(entity.steps == 1);
    BOOST_TEST(error_of(engine, "kept.steps = 2").message ==
               "Entity.steps: the loan of the Entity has ended");
    error_of([&] { keep.call(&entity, true); });
    BOOST_TEST(error_of(engine, "kept.steps = 2").message.ends_with("has ended"));
    BOOST_TEST(
        error_of([&] { keep.call(std::as_const(entity)); }).message.ends_with("const Entity"));
  });
}

BOOST_AUTO_TEST_CASE(a_loan_may_outlive_its_engine) {
  Entity entity;
  Loan loan;
  {
    Engine engine;
    define_classes(engine);
    loan = engine.lend(entity);
  }
  BOOST_TEST(!loan.handle().is_valid());
  loan.end();
}

BOOST_AUTO_TEST_CASE(bad_definitions_are_refused) {
  Engine engine;
  BOOST_TEST(misuse([&] {
               engine.define_class<Player, Entity>("Player", {});
             }).ends_with("Entity must be defined before Player"));
  BOOST_TEST(misuse([&] {
               engine.define_class<Vector>("Vector", {{"x", &Vector::x}, {"x", &Vector::y}});
             }).starts_with("the name 'x' is repeated"));
  BOOST_TEST(misuse([&] { engine.define_module("m", {{"x", &Vector::x}}); }) ==
             "'x' is a property, which only a class can have");
  BOOST_TEST(misuse([&] { engine.set("v", Vector()); }).ends_with("Vector has not been defined"));
  engine.define_class<Vector>("Vector", {});
  BOOST_TEST(misuse([&] { engine.define_class<Vector>("V", {}); }).ends_with("already defined"));

  // It has a member of a base that it does not name.
  engine.define_class<Player>("Player", {{"name", &Player::name}});
  engine.set("p", std::make_shared<Player>());
  BOOST_TEST(error_of(engine, "return p.name").message.ends_with("Named has not been defined"));
}

// Compiled code finds members in advance, so this changes what it may have assumed.
BOOST_AUTO_TEST_CASE(compiled_code_agrees_with_the_interpreter) {
  const auto run = [](const EngineOptions& options) {
    Engine engine(options);
    define_classes(engine);
    Entity lent;
    Loan loan = engine.lend(lent);
    engine.define("end_loan", [&] { loan.end(); });
    const auto result = engine
                            .load(R"(
      local objects = {Entity(), ..., Player(), {steps = 0, health = 9, kind = type}}
      local total, problems = 0, {}
      local function work(object)
        for i = 1, 300 do
          object.steps = object.steps + 1
          object.health = (object.health + i) % 50
          total = total + object.steps + #object:kind() + (object.extra or 0)
          if i == 150 and not Entity.extra then Entity.extra = 1000 end
          if i == 250 and object == objects[2] then end_loan() end
        end
      end
      for _, object in ipairs(objects) do problems[#problems + 1] = select(2, pcall(work, object)) end
      return total .. " " .. table.concat(problems))")
                            .call<std::string>(loan);
    return result + " " + std::to_string(engine.counters().instructions);
  };
  const std::string interpreted = run({.jit = false});
  BOOST_TEST(interpreted.find("script:6: Entity.steps: the loan") != std::string::npos);
  for (const unsigned threshold : {0, 3, 40})
    BOOST_TEST(run({.jit_threshold = threshold}) == interpreted);
}

BOOST_AUTO_TEST_SUITE_END()
