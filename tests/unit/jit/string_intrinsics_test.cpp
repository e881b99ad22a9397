// The functions on strings that compiled code carries out itself.
#include "snippet.h"
#include "support/format.h"

using namespace ember::jit;
using testing::Snippet;

namespace {

std::string unpacking(std::string_view format) {
  return ember::formatted(
      "local text, n = ('\\250\\1\\130abcdefgh\\255'):rep(20), 0 for i = 1, 99 do "
      "local a, b = string.unpack('{}', text, i) n = n * 3 + a + b end return n",
      format);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(string_intrinsics, *boost::unit_test::precondition(testing::has_jit))

BOOST_AUTO_TEST_CASE(unpack_loads_whole_numbers_and_leaves_the_rest_to_the_library) {
  const auto check = [](std::string_view format, bool is_called) {
    BOOST_TEST_CONTEXT(format) {
      const std::string source = unpacking(format);
      const Snippet compiled(source);
      const Snippet plain = testing::interpreted(source);
      BOOST_TEST((compiled.count_in_loop("call") > 0) == is_called);
      BOOST_TEST(compiled.result == plain.result);
      BOOST_TEST(compiled.instructions == plain.instructions);
    }
  };
  for (const char* format : {"b", "<BH", ">hH", "<hxi4", ">I4 i4", "<I4>j", ">d"})
    check(format, false);
  for (const char* format : {"i3", "<f", "!4bi4", "bXi4b"}) check(format, true);
}

BOOST_AUTO_TEST_SUITE_END()
