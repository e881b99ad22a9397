// From the paths on a command line to the documents in them.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "document/reading.h"
#include "policy/finding.h"
#include "policy/folders.h"
#include "policy/options.h"

namespace ember::policy {

struct FoundFiles {
  std::vector<ListedFile> files;  // Each once, in the order of the paths.
  // Folders that hold no document are among the files, each with a problem.
  std::size_t empty_folders = 0;
  std::size_t other_files = 0;  // Left out for their extensions.
  std::size_t excluded = 0;     // Files and folders that were left out for a pattern.
};

// The patterns leave out only what is found in a folder, and never one of the paths.
FoundFiles find_files(const std::vector<std::string>& paths,
                      const std::vector<std::string>& excluded_patterns = {});

class DocumentFile;

struct Document {
  std::shared_ptr<const DocumentFile> file;
  std::shared_ptr<const document::Tree> tree;
  document::Node root;
  std::size_t size;  // In bytes of text.
};

// A file's text, cut into sections. Any thread may use it.
class DocumentFile : public std::enable_shared_from_this<DocumentFile> {
public:
  enum class Lists : bool { kept, expanded };

  // Throws a DiagnosticError if the file cannot be read, or its format cannot be told.
  DocumentFile(const ListedFile& file, const Options& options);

  const std::string& name() const { return name_; }
  std::size_t section_count() const { return sections_.size(); }
  // Those that are not empty. Throws a DiagnosticError, for `describe`.
  std::vector<Document> read_section(std::size_t index, Lists lists) const;
  Finding describe(const Diagnostic& diagnostic) const;
  Place place_at(std::uint32_t begin, std::uint32_t end) const;

private:
  std::string help_with_format() const;

  SourcePointer source_;
  std::string name_;
  document::Format format_;
  bool is_format_guessed_ = false;
  std::size_t most_bytes_;
  std::vector<document::Section> sections_;
  mutable std::mutex mutex_;  // For the next.
  mutable PlaceFinder places_;
};

}  // namespace ember::policy
