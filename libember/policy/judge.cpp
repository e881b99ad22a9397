// Four nested loops: files, their sections, the documents of each, and policies. Each step fills
// its own slot of a vector, so the order needs no lock.
#include "policy/judge.h"

#include <iterator>
#include <set>

#include "policy/evaluation.h"
#include "policy/given_tables.h"
#include "support/format.h"
#include "support/text.h"

namespace ember::policy {
namespace {

using Lists = DocumentFile::Lists;

template <typename Item>
void append(std::vector<Item>& items, std::vector<Item>&& more) {
  items.insert(items.end(), std::make_move_iterator(more.begin()),
               std::make_move_iterator(more.end()));
}

// What came of some files or sections.
struct Results {
  void add(Results&& more) {
    append(judgements, std::move(more.judgements));
    append(documents, std::move(more.documents));
    empty_files += more.empty_files;
  }

  std::vector<Judgement> judgements{};
  std::vector<Document> documents{};  // Those that are kept for later.
  std::size_t empty_files = 0;
};

Results gather(Workers& workers, std::size_t count,
               const std::function<Results(std::size_t)>& work) {
  if (count == 1) return work(0);
  std::vector<Results> parts(count);
  workers.for_each(count, [&](std::size_t index) { parts[index] = work(index); });
  Results all;
  for (Results& part : parts) all.add(std::move(part));
  return all;
}

using DocumentsHandler = std::function<Results(std::vector<Document>)>;

Results keep(std::vector<Document> documents) { return {.documents = std::move(documents)}; }

// A section that cannot be read is a failure, and the others go on.
Results read_file(const ListedFile& listed, Lists lists, const Options& options, Workers& workers,
                  const DocumentsHandler& handle) {
  std::shared_ptr<const DocumentFile> file;
  try {
    file = std::make_shared<DocumentFile>(listed, options);
  } catch (const DiagnosticError& error) {
    Finding finding = finding_for(error.diagnostic);
    finding.place = Place{listed.path};
    return {{failure_of(listed.path, std::move(finding))}};
  }
  Results results = gather(workers, file->section_count(), [&](std::size_t index) -> Results {
    std::vector<Document> documents;
    try {
      documents = file->read_section(index, lists);
    } catch (const DiagnosticError& error) {
      return {{failure_of({}, file->describe(error.diagnostic))}};
    }
    return handle(std::move(documents));
  });
  if (results.judgements.empty() && results.documents.empty()) ++results.empty_files;
  for (std::size_t number = 0; Judgement & judgement : results.judgements) {
    const bool is_alone = results.judgements.size() == 1 || options.combines;
    judgement.subject =
        is_alone ? file->name() : formatted("{}, document {}", file->name(), ++number);
  }
  return results;
}

class Judge {
public:
  Judge(const Case& given, const Options& options, Workers& workers, Progress& progress)
      : given_(given), options_(options), workers_(workers), progress_(progress) {}

  Report judge_all() {
    const DocumentsHandler handle =
        options_.combines ? DocumentsHandler(keep) : std::bind_front(&Judge::judge_each, this);
    Results results = gather(workers_, given_.files.size(), [&](std::size_t index) {
      Results of_file = read_file(given_.files[index], Lists::expanded, options_, workers_, handle);
      ++progress_.files;
      return of_file;
    });
    Report report{.judgements = std::move(results.judgements), .empty_files = results.empty_files};
    for (const Script& policy : given_.policies) report.policies.push_back(policy.name);
    if (!results.documents.empty()) {
      report.combined_documents = results.documents.size();
      report.judgements.push_back(run_policies(results.documents));
      report.judgements.back().subject = "all documents";
    }
    return report;
  }

private:
  Results judge_each(const std::vector<Document>& documents) {
    Results results{std::vector<Judgement>(documents.size())};
    workers_.for_each(documents.size(), [&](std::size_t index) {
      results.judgements[index] = run_policies({&documents[index], 1});
    });
    return results;
  }

  Judgement run_policies(std::span<const Document> documents) {
    std::vector<Judgement> parts(given_.policies.size());
    workers_.for_each(parts.size(), [&](std::size_t index) {
      parts[index] =
          evaluate(given_.set, given_.policies[index], {documents, given_.data}, options_);
    });
    Judgement whole{.ran_policies = true};
    for (Judgement& part : parts) {
      append(whole.findings, std::move(part.findings));
      append(whole.printouts, std::move(part.printouts));
    }
    progress_.documents += documents.size();
    return whole;
  }

  const Case& given_;
  const Options& options_;
  Workers& workers_;
  Progress& progress_;
};

// A later document must not quietly replace what an earlier one says.
std::optional<Finding> check_data(const Document& document, std::set<std::string_view>& names) {
  if (document.root.kind != document::Kind::object) {
    return Finding{.message = "data must be a mapping, whose keys become those of `data`",
                   .place = start_of(document)};
  }
  const std::span<const document::Node> members = document.tree->children(document.root);
  for (std::size_t index = 0; index < members.size(); index += 2) {
    const document::Node& key = members[index];
    const std::string_view name = document.tree->text(key);
    if (names.insert(name).second) continue;
    return Finding{
        .message = formatted("other data has the key {} too", quoted_string(excerpt_of(name))),
        .place = document.file->place_at(key.begin, key.begin + key.width)};
  }
  return std::nullopt;
}

}  // namespace

SharedData read_shared_data(std::span<const ListedFile> files, const Options& options) {
  Workers workers(1);
  Results results;
  for (const ListedFile& file : files) {
    results.add(read_file(file, Lists::kept, options, workers, keep));
  }
  std::set<std::string_view> names;
  for (const Document& document : results.documents) {
    if (std::optional<Finding> error = check_data(document, names)) {
      results.judgements.push_back(failure_of(document.file->name(), std::move(*error)));
    }
  }
  return {std::move(results.documents), std::move(results.judgements)};
}

Report judge(const Case& given, const Options& options, Workers& workers, Progress& progress) {
  return Judge(given, options, workers, progress).judge_all();
}

}  // namespace ember::policy
