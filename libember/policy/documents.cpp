// Nothing is passed over in silence but an empty document.
#include "policy/documents.h"

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "document/kubernetes_lists.h"
#include "support/format.h"

namespace ember::policy {
namespace {

using document::Format;
using document::Kind;
using document::Node;

constexpr std::string_view format_help = "`--input-format` takes json, jsonl, yaml or toml";

// Nothing for a pipe, whose name says nothing and whose text must tell.
std::optional<Format> named_format(const std::string& path, const Options& options) {
  if (options.format) return options.format;
  if (const std::optional<Format> format = document::format_of_path(path)) return format;
  std::error_code error;
  if (path == "-" || path.starts_with("/dev/") || !std::filesystem::is_regular_file(path, error)) {
    return std::nullopt;
  }
  const bool is_terraform = path.ends_with(".tf") || path.ends_with("tfplan");
  throw DiagnosticError(
      {.message = "its name does not tell its format",
       .help = std::string(is_terraform ? "judge the plan, from `terraform show -json PLAN`"
                                        : format_help)});
}

SourcePointer read_text(const ListedFile& file, const Options& options) {
  if (!file.problem.empty()) throw DiagnosticError({.message = file.problem});
  return options.read_document(file.path);
}

}  // namespace

FoundFiles find_files(const std::vector<std::string>& paths,
                      const std::vector<std::string>& excluded_patterns) {
  FoundFiles found;
  std::unordered_set<std::string> seen;
  const auto add = [&](ListedFile file) {
    if (seen.insert(file.path).second) found.files.push_back(std::move(file));
  };
  const auto is_excluded = [&](const std::string& path) {
    const bool matches =
        std::ranges::any_of(excluded_patterns, std::bind_front(path_matches, path));
    found.excluded += matches ? 1 : 0;
    return matches;
  };
  for (const std::string& path : paths) {
    if (path == "-" || !is_folder(path)) {
      add({tidy_path(path)});
      continue;
    }
    std::vector<ListedFile> files = list_files(path, is_excluded);
    found.other_files += std::erase_if(files, [](const ListedFile& file) {
      return !file.is_folder && !document::format_of_path(file.path);
    });
    if (files.empty() && !seen.contains(path)) {
      files.push_back({path, "this folder has no JSON, YAML or TOML file", true});
      ++found.empty_folders;
    }
    for (ListedFile& file : files) add(std::move(file));
  }
  return found;
}

DocumentFile::DocumentFile(const ListedFile& file, const Options& options)
    : source_(read_text(file, options)),
      name_(file_name_of(*source_)),
      most_bytes_(options.session.budgets.memory.value_or(SIZE_MAX)),
      places_(source_) {
  const std::optional<Format> named = named_format(file.path, options);
  is_format_guessed_ = !named;
  format_ = named ? *named : document::guess_format(*source_->text);
  sections_ = document::split(*source_->text, format_);
  // JSON has no empty document. Such a file is what `terraform show -json >plan.json` leaves when
  // it fails.
  if (sections_.empty() && named == Format::json) {
    throw DiagnosticError({.message = "invalid JSON: the file is empty"});
  }
}

std::vector<Document> DocumentFile::read_section(std::size_t index, Lists lists) const {
  const document::Section section = sections_[index];
  auto tree = std::make_shared<document::Tree>(read(source_, section, format_, most_bytes_));
  const auto refuse = [&](std::string message) {
    throw DiagnosticError(
        {.kind = DiagnosticKind::syntax,
         .message = std::move(message),
         .location = {source_, {section.begin, section.begin + 1, section.line}}});
  };
  // Each document gets new budgets, so aliases must not multiply them without limit.
  if (lists == Lists::expanded && !expand_kubernetes_lists(*tree, section.size())) {
    refuse("aliases make this list longer than its text");
  }
  std::vector<Document> documents;
  for (const Node& root : tree->roots) {
    if (root.kind == Kind::null || (format_ == Format::toml && root.range.count == 0)) continue;
    // Almost any text is a YAML scalar.
    if (is_format_guessed_ && !root.is_collection()) refuse("this is not a mapping or a list");
    documents.push_back({shared_from_this(), tree, root, section.size()});
  }
  return documents;
}

Finding DocumentFile::describe(const Diagnostic& diagnostic) const {
  const auto& [source, span] = diagnostic.location;
  return {.message = diagnostic.message,
          .help = diagnostic.help.empty() ? help_with_format() : diagnostic.help,
          .place = source ? place_at(span.begin, span.end) : Place{name_}};
}

std::string DocumentFile::help_with_format() const {
  if (is_format_guessed_)
    return formatted("it was read as {}; {}", format_title(format_), format_help);
  if (format_ == Format::json_lines) return "in JSON Lines, each line is a whole document";
  return {};
}

Place DocumentFile::place_at(std::uint32_t begin, std::uint32_t end) const {
  const std::lock_guard lock(mutex_);
  return places_.find(begin, end);
}

}  // namespace ember::policy
