// Counts of lines, functions and branches by file, and lcov's format for them: the "tracefile" of
// geninfo(1).
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace ember::coverage {

struct BranchKey {
  friend auto operator<=>(const BranchKey&, const BranchKey&) = default;

  std::uint32_t line;
  std::uint32_t block;  // The function's ordinal.
  std::uint32_t way;    // The two ways of a branch differ in the lowest bit.
};

struct FileRecord {
  struct Function {
    std::uint32_t line = 0;
    std::uint64_t calls = 0;
  };

  std::map<std::uint32_t, std::uint64_t> lines;
  std::map<std::string, Function> functions;
  std::map<BranchKey, std::uint64_t> branches;
  std::string checksum;  // Of the source. Empty if that is not known.
  // The record as it was read, until it changes. Other tools write fields that are not kept above.
  std::string original;
};

class Tracefile {
public:
  Tracefile() = default;
  // Anything but a whole tracefile is a usage error, which calls the text `name`.
  Tracefile(std::string_view text, std::string_view name);

  // The counts are added to those that the file has, unless its source has changed.
  void add(const std::string& path, FileRecord record);

  std::string text() const;
  // A table for people. Paths are shown from `folder`, where they are in it.
  std::string summary(std::string_view folder) const;

private:
  std::map<std::string, FileRecord> files_;
};

}  // namespace ember::coverage
