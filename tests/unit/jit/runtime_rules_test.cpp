// Three of the runtime's rules stand a second time in the JIT, as IR: the hash probes, the write
// barrier and the append. These hold each copy to the original.
#include "snippet.h"

using namespace ember::jit;
using testing::Snippet;

namespace {

void expect_agreement(std::string_view source, const ember::SessionOptions& options = {}) {
  const Snippet compiled(source, "", options);
  const Snippet plain = testing::interpreted(source);
  BOOST_TEST(compiled.compilations > 0);
  BOOST_TEST(compiled.result == plain.result);
  BOOST_TEST(compiled.instructions == plain.instructions);
}

// Tables of every size up to 80 have a shape or a dictionary, with collisions in both. Each is
// searched for keys that it has and keys that it lacks, by compiled code and by the library.
void expect_probes_to_agree(std::string_view key_from_i) {
  const Snippet snippet("local function make_key(i) return " + std::string(key_from_i) + R"( end
    local keys, tables = {}, {}
    for i = 1, 100 do keys[i] = make_key(i) end
    for size = 0, 80 do
      local t = {}
      for i = 1, size do rawset(t, keys[i], i) end
      tables[#tables + 1] = t
    end
    local wrong = 0
    for index = 1, #tables do
      local t = tables[index]
      for i = 1, #keys do
        if t[keys[i]] ~= (i < index and i or nil) or t[keys[i]] ~= rawget(t, keys[i]) then wrong = wrong + 1 end
      end
    end
    return wrong)");
  BOOST_TEST(snippet.count(" cold:") > 0, "no probe was compiled");
  BOOST_TEST(snippet.result == "0");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(runtime_rules, *boost::unit_test::precondition(testing::has_jit))

BOOST_AUTO_TEST_CASE(probes_for_names) { expect_probes_to_agree("'name' .. i"); }
BOOST_AUTO_TEST_CASE(probes_for_integers) { expect_probes_to_agree("(i - 50) * 1000003 << 20"); }
BOOST_AUTO_TEST_CASE(probes_for_objects) { expect_probes_to_agree("{}"); }

// Without a barrier the young tables would be freed, and their cells given to others.
BOOST_AUTO_TEST_CASE(the_barrier_keeps_young_values_of_old_owners) {
  ember::SessionOptions options;
  options.gc_interval = 7;
  for (const std::string_view store :
       {"old.x = young", "old[1] = young", "old[#old + 1] = young", "old[old] = young",
        "setmetatable(old, young)", "old.set(young)", "old.x = either[i % 2]"}) {
    BOOST_TEST_CONTEXT(store) {
      expect_agreement(R"(
        local owners = {}
        for i = 1, 50 do
          local captured = false
          local old = {false, x = false, set = function(v) captured = v end, get = function() return captured end}
          old[old], owners[i] = false, old
        end
        for _ = 1, 30 do owners.spare = {} end
        for i = 1, 500 do
          local old, young = owners[i % 50 + 1], {i}
          local either = {[0] = i, young}
          )" + std::string(store) +
                           R"(
        end
        local sum = 0
        for _, old in ipairs(owners) do
          for _, v in pairs { old.x, old[#old], old[old], old.get(), getmetatable(old) } do
            sum = sum + (type(v) == "table" and v[1] or 0)
          end
        end
        return sum)",
                       options);
    }
  }
}

BOOST_AUTO_TEST_CASE(appending_meets_full_arrays_sparse_keys_and_nil) {
  for (const std::string_view append : {"t[#t + 1] = v", "table.insert(t, v)"}) {
    expect_agreement(R"(
      local sum = 0
      for round = 1, 200 do
        local t = {}
        if round > 100 and round % 3 == 0 then t[round % 11 + 2] = -1 end
        for i = 1, 12 do
          local v = (round < 50 or i % 5 ~= 0) and i or nil
          )" + std::string(append) +
                     R"(
          sum = (sum * 3 + #t + (t[#t] or 0)) % 1000003
        end
      end
      return sum)");
  }
}

BOOST_AUTO_TEST_SUITE_END()
