// Reading, merging and writing tracefiles.
#include "coverage/tracefile.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

#include "support/diagnostic.h"
#include "support/format.h"
#include "support/text.h"

namespace ember::coverage {
namespace {

// A comment, since lcov's own checksums are of single lines and cannot tell that lines have moved.
constexpr std::string_view checksum_tag = "#source-crc32";

// Gives the text up to the separator, and removes both.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

template <typename Number>
bool take_number(std::string_view& fields, Number& number) {
  const std::string_view field = take_until(fields, ',');
  const auto [end, error] = std::from_chars(field.begin(), field.end(), number);
  return error == std::errc() && end == field.end();
}

void add_count(std::uint64_t& total, std::uint64_t count) {
  total += std::min(count, std::numeric_limits<std::uint64_t>::max() - total);
}

// One line from inside a record. False if it is malformed.
bool read_field(FileRecord& record, std::string_view tag, std::string_view fields) {
  std::uint32_t line = 0;
  std::uint64_t count = 0;
  if (tag == "DA") {
    if (!take_number(fields, line) || !take_number(fields, count)) return false;
    add_count(record.lines[line], count);
  } else if (tag == "FN") {
    if (!take_number(fields, line)) return false;
    // lcov 2 puts the function's last line before its name.
    std::string_view name = fields;
    if (std::uint32_t last_line = 0; !take_number(name, last_line) || name.empty()) name = fields;
    record.functions[std::string(name)].line = line;
  } else if (tag == "FNDA") {
    if (!take_number(fields, count)) return false;
    add_count(record.functions[std::string(fields)].calls, count);
  } else if (tag == "BRDA") {
    BranchKey key{};
    if (!take_number(fields, key.line)) return false;
    // lcov 2 may also name a block or a way by a word.
    if (!take_number(fields, key.block) || !take_number(fields, key.way)) return true;
    if (fields != "-" && !take_number(fields, count)) return false;
    add_count(record.branches[key], count);
  } else if (tag == checksum_tag) {
    record.checksum = fields;
  } else {
    const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
    return tag != "SF" && (tag.starts_with('#') || std::ranges::all_of(tag, is_capital));
  }
  return true;
}

void write_record(std::string& text, const std::string& path, const FileRecord& record) {
  append_formatted(text, "TN:\nSF:{}\n", path);
  if (!record.checksum.empty()) append_formatted(text, "{}:{}\n", checksum_tag, record.checksum);
  std::size_t hit = 0;
  for (const auto& [name, function] : record.functions)
    append_formatted(text, "FN:{},{}\n", function.line, name);
  for (const auto& [name, function] : record.functions) {
    append_formatted(text, "FNDA:{},{}\n", function.calls, name);
    hit += function.calls > 0 ? 1 : 0;
  }
  append_formatted(text, "FNF:{}\nFNH:{}\n", record.functions.size(), std::exchange(hit, 0));
  for (const auto& [key, count] : record.branches) {
    // A dash says that the branch was never reached.
    const auto other = record.branches.find({key.line, key.block, key.way ^ 1});
    const bool was_reached = count > 0 || (other != record.branches.end() && other->second > 0);
    append_formatted(text, "BRDA:{},{},{},{}\n", key.line, key.block, key.way,
                     was_reached ? std::to_string(count) : "-");
    hit += count > 0 ? 1 : 0;
  }
  append_formatted(text, "BRF:{}\nBRH:{}\n", record.branches.size(), std::exchange(hit, 0));
  for (const auto& [line, count] : record.lines) {
    append_formatted(text, "DA:{},{}\n", line, count);
    hit += count > 0 ? 1 : 0;
  }
  append_formatted(text, "LF:{}\nLH:{}\nend_of_record\n", record.lines.size(), hit);
}

}  // namespace

Tracefile::Tracefile(std::string_view text, std::string_view name) {
  std::size_t line_number = 0;
  const auto refuse = [&](std::string_view problem) {
    throw DiagnosticError(
        {.kind = DiagnosticKind::usage,
         .message =
             formatted("{} is not lcov's coverage data: line {} {}", name, line_number, problem),
         .help = "counts are added to those that it holds; remove it to start again"});
  };
  std::string path;  // Empty between records.
  FileRecord record;
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  for (text = without_byte_order_mark(text); !text.empty();) {
    std::string_view line = take_until(text, line_end);
    ++line_number;
    line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
    if (line.empty()) continue;
    record.original.append(line).push_back('\n');
    std::string_view fields = line;
    const std::string_view tag = take_until(fields, ':');
    if (path.empty() && tag == "SF" && !fields.empty()) {
      path = fields;
    } else if (!path.empty() && line == "end_of_record") {
      add(std::exchange(path, {}), std::exchange(record, {}));
    } else if (path.empty() ? tag != "TN" && !tag.starts_with('#')
                            : !read_field(record, tag, fields)) {
      refuse("is malformed");
    }
  }
  if (!path.empty()) refuse("ends it in the middle of a record");
  if (files_.empty() && record.original.find('#') != std::string::npos)
    refuse("ends it, and there were only comments");
}

void Tracefile::add(const std::string& path, FileRecord record) {
  const auto [place, is_new] = files_.try_emplace(path);
  FileRecord& known = place->second;
  const bool can_compare = !known.checksum.empty() && !record.checksum.empty();
  if (is_new || (can_compare && known.checksum != record.checksum)) {
    known = std::move(record);
    return;
  }
  known.original =
      known.original.empty() || record.original.empty() ? "" : known.original + record.original;
  if (known.checksum.empty()) known.checksum = record.checksum;
  for (const auto& [line, count] : record.lines) add_count(known.lines[line], count);
  for (const auto& [key, count] : record.branches) add_count(known.branches[key], count);
  for (const auto& [name, function] : record.functions) {
    known.functions[name].line = function.line;
    add_count(known.functions[name].calls, function.calls);
  }
}

std::string Tracefile::text() const {
  std::string text;
  for (const auto& [path, record] : files_) {
    text += record.original;
    if (record.original.empty()) write_record(text, path, record);
  }
  return text;
}

}  // namespace ember::coverage
