// One run of one policy.
#pragma once

#include <span>

#include "policy/documents.h"
#include "policy/policy_set.h"

namespace ember::policy {

struct Subject {
  std::span<const Document> documents;  // Just one, unless they are combined.
  std::span<const Document> data;       // Each is an object.
};

// The result has findings and printouts.
Judgement evaluate(const PolicySet& set, const Script& policy, const Subject& subject,
                   const Options& options);

}  // namespace ember::policy
