// The entry point of the unit tests.
#define BOOST_TEST_MODULE ember
#include <boost/test/unit_test.hpp>
