// Runs the `_test` files of a set of policies.
#pragma once

#include <span>

#include "policy/documents.h"
#include "policy/policy_set.h"

namespace ember::policy {

// There is a judgement for each test, with an error if it failed. After those come a warning for
// each `deny` that no test reached, and an error if there were no tests.
Report run_tests(const PolicySet& set, std::span<const Document> data, Options options);

}  // namespace ember::policy
