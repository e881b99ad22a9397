// Runs each policy on each document. Start here to read this folder:
//
//     documents.h    finds and reads the documents     policy_set.h   finds and compiles scripts
//     evaluation.h   runs one policy on one document   sandbox.h      is the state that it runs in
//     test_run.h     runs the `_test` files            reports/       writes what was found
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "policy/documents.h"
#include "policy/policy_set.h"
#include "policy/workers.h"

namespace ember::policy {

// Another thread may watch these grow.
struct Progress {
  std::atomic<std::size_t> files = 0;
  std::atomic<std::size_t> documents = 0;
};

// What the global `data` is made of. If there are failures, nothing should be judged.
struct SharedData {
  std::vector<Document> documents;
  std::vector<Judgement> failures;
};

SharedData read_shared_data(std::span<const ListedFile> files, const Options& options);

struct Case {
  const PolicySet& set;
  std::span<const Script> policies;  // Of that set.
  std::span<const ListedFile> files;
  std::span<const Document> data;
};

// The judgements are in the order of the files and of their documents, whichever thread made them.
Report judge(const Case& given, const Options& options, Workers& workers, Progress& progress);

}  // namespace ember::policy
