// ember-check: finds mistakes in source files without running them.
#include <algorithm>
#include <memory>
#include <vector>

#include "analysis/document.h"
#include "check/host_globals.h"
#include "common/files.h"
#include "common/memory_budget.h"
#include "common/tool.h"
#include "support/format.h"
#include "support/stream.h"

namespace ember::tools {
namespace {

constexpr FlagGroups flags = general_flags | source_flags | memory_flags | check_flags;
constexpr std::string_view usage = R"(usage: ember check [FLAGS] FILE...

Reports every syntax error, and each read of a global that nothing defines: not
Lua, not the host (--globals), and none of the files. Nothing is run.

  ember check policy.ember --globals input
  ember check --error-format json src/*.lua
)";

SourcePointer read_source(const std::string& path) {
  const InputFile file(path);
  auto source = std::make_shared<Source>(Source{file.chunk_name(), file.read_all()});
  if (detect_stream(*source->text).kind != StreamKind::source) {
    usage_error(formatted("'{}' is a dump, and only source can be checked", path));
  }
  return source;
}

int check(const CommandLine& line) {
  int status = 0;
  std::vector<SourcePointer> sources;
  for (const std::string& text : line.values(Flag::evaluate)) {
    sources.push_back(std::make_shared<Source>(Source{"=(command line)", text}));
  }
  if (sources.empty() && line.operands.empty()) {
    usage_error("no files to check", "name some, or `-` for stdin");
  }
  for (const std::string& path : line.operands) {
    try {
      sources.push_back(read_source(path));
    } catch (const DiagnosticError& error) {
      status = report(line, error.diagnostic);
    }
  }

  // Only one tree is held at a time. The files that seem to have mistakes are read a second time,
  // once it is known what all of them define.
  analysis::Names known = known_globals(line);
  std::vector<SourcePointer> suspects;
  for (const SourcePointer& source : sources) {
    const analysis::Document document(source);
    document.add_defined_globals(known);
    if (!document.is_clean(known)) suspects.push_back(source);
  }
  for (const SourcePointer& source : suspects) {
    for (const Diagnostic& diagnostic : analysis::Document(source).check(known)) {
      status = std::max(status, report(line, diagnostic));
    }
  }
  return status;
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  CommandLine line;
  return run_tool(line, [&] {
    line.take_all({argv + 1, argv + argc}, flags);
    if (answer_help(line, usage, flags)) return 0;
    return within_memory_budget(line, [&] { return check(line); });
  });
}
