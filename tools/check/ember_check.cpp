// ember-check: finds mistakes in source files without running them.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "check/project.h"
#include "common/files.h"
#include "common/memory_budget.h"
#include "common/tool.h"
#include "support/descriptor.h"
#include "support/excerpt.h"
#include "support/format.h"
#include "support/stream.h"
#include "support/text.h"

namespace ember::tools {
namespace {

constexpr FlagGroups flags = general_flags | source_flags | memory_flags | check_flags | fix_flags;
constexpr std::string_view usage = R"(usage: ember check [FLAGS] PATH...

Finds mistakes in files and folders without running them: syntax errors, names
that nothing defines, unused values and more. It honours .luacheckrc.

  ember check --fix src
  ember check host.lua --globals log --ignore unused-argument
)";

class CheckCommand {
public:
  explicit CheckCommand(const CommandLine& line)
      : line_(line), project_(line, {analysis::absolute_path(".")}, [](const Diagnostic& error) {
          throw BadConfiguration{error};
        }) {}

  int run() {
    try {
      gather();
      parse_all();
      if (line_.has(Flag::fix)) fix_all();
      report_all();
    } catch (const BadConfiguration& bad) {
      complain(bad.diagnostic);
    }
    return status_;
  }

private:
  // It ends the run, where a file that cannot be read does not.
  struct BadConfiguration {
    Diagnostic diagnostic;
  };

  void complain(const Diagnostic& error) { status_ = std::max(status_, report(line_, error)); }

  void gather() {
    const Words texts = line_.values(Flag::evaluate);
    if (texts.empty() && line_.operands.empty()) {
      usage_error("no files to check", "name files or folders, or `-` for stdin");
    }
    if (line_.has(Flag::fix) && (!texts.empty() || std::ranges::count(line_.operands, "-") > 0)) {
      usage_error("--fix needs files to write to");
    }
    for (const std::string& text : texts) {
      add(formatted("text {}", paths_.size()),
          std::make_shared<Source>(Source{"=(command line)", text}));
    }
    for (const std::string& operand : line_.operands) {
      if (std::error_code error; operand == "-" || !std::filesystem::is_directory(operand, error)) {
        add_file(operand);
        continue;
      }
      bool is_empty = true;
      const auto add_found = [&](const std::string& path) {
        // A CI service matches paths by their text.
        add_file(path.starts_with("./") ? path.substr(2) : path);
        is_empty = false;
        return true;
      };
      for_each_source(operand, add_found, [this](const Diagnostic& error) { complain(error); });
      if (is_empty) {
        complain({DiagnosticKind::usage,
                  formatted("there are no .lua or .ember files in '{}'", operand)});
      }
    }
  }

  void add_file(const std::string& given) {
    const std::string path = given == "-" ? "stdin" : analysis::absolute_path(given);
    if (sources_.contains(path) || project_.excludes(path)) return;
    try {
      const InputFile file(given);
      auto source = std::make_shared<Source>(Source{file.chunk_name(), file.read_all()});
      if (detect_stream(*source->text).kind != StreamKind::source) {
        usage_error(formatted("'{}' is a dump, and only source can be checked", given));
      }
      add(path, source);
    } catch (const DiagnosticError& error) {
      complain(error.diagnostic);
    }
  }

  void add(const std::string& path, const SourcePointer& source) {
    sources_.emplace(path, source);
    paths_.push_back(path);
  }

  void parse_all() {
    std::vector<std::unique_ptr<const analysis::Document>> documents(paths_.size());
    for_each_file([&](std::size_t index, analysis::Tracer&) {
      documents[index] =
          std::make_unique<analysis::Document>(paths_[index], sources_.at(paths_[index]));
    });
    for (auto& document : documents) project_.workspace().put(std::move(document));
    project_.load_definitions();
    project_.workspace().link();
  }

  // On all cores, each with a tracer of its own. A memory budget would count the threads' stacks.
  void for_each_file(const std::function<void(std::size_t index, analysis::Tracer&)>& action) {
    constexpr std::size_t files_per_thread = 8;
    const std::size_t cores = given_memory_budget(line_) ? 1 : std::thread::hardware_concurrency();
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      analysis::Tracer tracer(project_.workspace());
      for (std::size_t index = next++; index < paths_.size(); index = next++) action(index, tracer);
    };
    std::vector<std::future<void>> others;
    while (others.size() + 1 < std::min(cores, paths_.size() / files_per_thread)) {
      others.push_back(std::async(work));
    }
    work();
    for (std::future<void>& other : others) other.get();
  }

  const analysis::Document& document_at(const std::string& path) {
    return *project_.workspace().find(path);
  }

  std::vector<analysis::Finding> check(const analysis::Document& document,
                                       analysis::Tracer& tracer) {
    return analysis::check(document, tracer, project_.settings_for(document)->configuration());
  }

  // Mending a syntax error can bring more findings to light, so this goes round until none is left.
  // Each file is written once, at the end.
  void fix_all() {
    std::map<std::string, SourcePointer> originals;
    for (std::vector<std::string> pending = paths_; !pending.empty();) {
      std::map<std::string, SourcePointer> fixed;
      analysis::Tracer tracer(project_.workspace());
      for (const std::string& path : std::exchange(pending, {})) {
        const analysis::Document& document = document_at(path);
        std::string text = analysis::apply_safe_fixes(document.text(), check(document, tracer));
        if (text == document.text()) continue;
        originals.try_emplace(path, document.source());
        fixed[path] = std::make_shared<Source>(Source{document.source()->name, std::move(text)});
        pending.push_back(path);
      }
      for (const auto& [path, source] : fixed) project_.workspace().put(path, source);
      project_.workspace().link();
    }
    for (const auto& [path, original] : originals) {
      // While a syntax error remains, what looks like code may be meant as a string or a comment.
      const analysis::Document& document = document_at(path);
      if (!document.syntax_errors().empty() || !save(document.text(), *original)) {
        project_.workspace().put(path, original);
      }
    }
    project_.workspace().link();
  }

  bool save(std::string_view text, const Source& original) {
    const std::string path = original.name.substr(1);
    try {
      if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
        usage_error(formatted("cannot fix '{}': it is not a regular file", path));
      }
      const std::string now = InputFile(path).read_all();
      if (now == text) return true;  // It was given under two names.
      if (now != *original.text)
        usage_error(formatted("'{}' changed while it was being checked", path));
      replace_file(path, text, FileKind::source);
    } catch (const DiagnosticError& error) {
      complain(error.diagnostic);
      return false;
    }
    write_all(STDOUT_FILENO, formatted("fixed {}\n", quoted_if_needed(path)));
    return true;
  }

  static std::string quoted_if_needed(const std::string& path) {
    const bool is_plain = printable(path) == path && path.find('\n') == path.npos;
    return is_plain ? path : printable(quoted_string(path));
  }

  void report_all() {
    std::vector<std::unique_ptr<FileSettings>> settings;
    settings.reserve(paths_.size());
    for (const std::string& path : paths_)
      settings.push_back(project_.settings_for(document_at(path)));
    std::vector<std::string> reports(paths_.size());
    const RenderOptions common_options = render_options(line_, STDERR_FILENO);
    for_each_file([&](std::size_t index, analysis::Tracer& tracer) {
      RenderOptions options = common_options;
      for (const analysis::Finding& finding :
           analysis::check(document_at(paths_[index]), tracer, settings[index]->configuration())) {
        options.as_warning = describe(finding.rule).severity == analysis::Severity::warning;
        options.name = describe(finding.rule).name;
        reports[index] += render(finding.diagnostic, options);
      }
    });
    for (const std::string& text : reports) {
      if (text.empty()) continue;
      write_all(STDERR_FILENO, text);
      status_ = std::max(status_, 1);
    }
  }

  const CommandLine& line_;
  Project project_;
  std::vector<std::string> paths_;                // In the workspace, of those to report on.
  std::map<std::string, SourcePointer> sources_;  // Of those, as they were read.
  int status_ = 0;
};

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  CommandLine line;
  return run_tool(line, [&] {
    line.take_all({argv + 1, argv + argc}, flags);
    if (answer_help(line, usage, flags)) return 0;
    return within_memory_budget(line, [&] {
      // It is never destroyed: freeing every tree only to exit is wasted time.
      static CheckCommand* const volatile command = new CheckCommand(line);
      return command->run();
    });
  });
}
