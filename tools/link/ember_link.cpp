// ember-link: bytecode to an executable, which is a copy of ember-runtime with a bundle attached.
#include <unistd.h>

#include <deque>
#include <set>

#include "bytecode/bytecode_stream.h"
#include "common/pipeline.h"
#include "common/runner.h"
#include "common/tool.h"
#include "compiler/compiler.h"
#include "engine/any_chunk.h"
#include "engine/modules.h"
#include "link/bundle.h"
#include "link/requirements.h"
#include "support/descriptor.h"
#include "support/format.h"

namespace ember::tools {
namespace {

constexpr std::string_view usage = R"(usage: ember-link [FLAG...] [FILE] -o PROGRAM
Reads bytecode from FILE or stdin, and writes an executable that needs no Ember.
It holds the modules required by a literal name, and the flags for running.

  ember compile f.ember | ember-link --max-instructions 1e7 -o f
)";

std::string as_binary(const Program& program, const CommandLine& line) {
  std::string bytes;
  StreamWriter writer(bytes, StreamForm::binary, line.has(Flag::strip));
  write_bytecode(writer, program);
  return bytes;
}

Program compile_module(const std::string& path) {
  const InputFile file(path);
  AnyChunk chunk =
      read_any_chunk(file.read_all(), file.chunk_name(), SourceForm::file, SourceBecomes::bytecode);
  const auto* tree = std::get_if<ast::Chunk>(&chunk);
  return tree != nullptr ? compile(*tree) : std::get<Program>(std::move(chunk));
}

// No error, since the call may never be reached, or the script may supply the module itself.
void warn_of_missing(const CommandLine& line, const Program& program, const Requirement& module) {
  RenderOptions options = render_options(line, STDERR_FILENO);
  options.as_warning = true;
  const Diagnostic warning{
      .message = formatted("module '{}' not found, so the executable lacks it", module.name),
      .location = {program.source, module.span}};
  write_all(STDERR_FILENO, render(warning, options));
}

// Whether the program will find a C module of that name when it runs, and may load it.
bool is_usable_native_module(const SessionOptions& search, std::string_view name) {
  if (!search.grants.native) return false;
  const std::size_t slash = search.script_path.rfind('/');
  SessionOptions options;
  options.grants.read.all = true;
  options.module_path = default_native_module_path(
      slash == std::string::npos ? "." : search.script_path.substr(0, slash + 1));
  return ModuleFinder(options).find(name).has_value();
}

void add_modules(Bundle& bundle, Program main, const SessionOptions& search,
                 const CommandLine& line) {
  ModuleFinder finder(search);
  std::set<std::string> reported;
  std::deque<Program> unread;
  unread.push_back(std::move(main));
  for (bool is_main = true; !unread.empty(); unread.pop_front(), is_main = false) {
    for (const Requirement& module : find_requirements(unread.front())) {
      if (bundle.modules.contains(module.name) || finder.is_built_in(module.name)) continue;
      // Libraries often have a function that needs some other library, and that few call.
      const bool may_be_missing = module.is_optional || (module.is_deferred && !is_main);
      if (const auto found = finder.find(module.name)) {
        unread.push_back(within_memory_budget(line, [&] { return compile_module(*found); }));
        bundle.modules[module.name] = as_binary(unread.back(), line);
      } else if (!may_be_missing && reported.insert(module.name).second &&
                 !is_usable_native_module(search, module.name)) {
        warn_of_missing(line, unread.front(), module);
      }
    }
  }
}

int link_executable(Stage& stage) {
  const CommandLine& line = stage.line();
  const std::string output = line.value(Flag::output_file).value_or("-");
  if (output == "-") usage_error("an executable needs a name", "give one with `-o FILE`");
  // This checks every value, so that none can fail when the program runs.
  SessionOptions search;
  search.grants = read_run_flags(line).grants;

  Program program = read_program(stage, read_bytecode);
  Bundle bundle{line.words_for(script_flags), as_binary(program, line), {}};
  search.script_path = script_path(stage, *program.source);
  add_modules(bundle, std::move(program), search, line);

  std::string executable = InputFile(sibling_executable("ember-runtime")).read_all();
  append_bundle(executable, bundle);
  replace_file(output, executable, FileKind::executable);
  return 0;
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  return Stage::main(
      argc, argv, {usage, script_flags | runner_flags | file_flags | strip_flags, link_executable});
}
