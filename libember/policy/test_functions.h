// What a test calls to hand a document to a policy: `judge`, and the assertions that are built on
// it.
#pragma once

#include <span>
#include <vector>

#include "policy/documents.h"
#include "policy/sandbox.h"

namespace ember::policy {

struct TestContext {
  const PolicySet& set;
  const Script& file;  // Of the tests.
  const Options& options;
  std::span<const Document> data;     // From --data.
  std::vector<Printout> printouts{};  // Of the policies that have run.
};

// The context must outlive the sandbox's use.
void add_test_functions(Sandbox& sandbox, TestContext& context);

}  // namespace ember::policy
