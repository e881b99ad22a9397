// Lua code validates the configuration and flattens it into JSON, which is simple to read from
// here.
#include "check/luacheckrc.h"

#include <fnmatch.h>

#include <algorithm>
#include <memory>
#include <span>

#include "analysis/module_locator.h"
#include "common/command_line.h"
#include "common/files.h"
#include "engine/session.h"
#include "runtime/string.h"
#include "runtime/table.h"
#include "support/format.h"
#include "support/json_tree.h"

namespace ember::tools {
namespace {

// It runs before the configuration, and returns the function to run after it.
constexpr std::string_view flattener = R"lua(
local G, error, pairs, ipairs, type, tostring = _G, error, pairs, ipairs, type, tostring
local encode = require("ember.json").encode
files = setmetatable({}, { __index = function(all, glob) all[glob] = {} return all[glob] end })
stds = {}

local function expect(value, wanted, what)
  if type(value) == wanted then return value end
  error(what .. " must be a " .. wanted .. ", not a " .. type(value), 0)
end

local function strings(list, what)
  local result = {}
  for index, item in ipairs(expect(list or {}, "table", what)) do
    result[index] = expect(item, "string", "each item of " .. what)
  end
  return result
end

local function add_fields(list, prefix, fields, writable, what)
  for key, value in pairs(expect(fields or {}, "table", what)) do
    if type(key) ~= "string" then
      local path = prefix .. expect(value, "string", "each item of " .. what)
      list[#list + 1] = { path = path, writable = writable, open = true }
    else
      local read_only = expect(value, "table", what .. "." .. key).read_only
      local own = read_only == false or (read_only == nil and writable)
      list[#list + 1] = { path = prefix .. key, writable = own, open = not not value.other_fields }
      add_fields(list, prefix .. key .. ".", value.fields, own, what .. "." .. key)
    end
  end
  return list
end

local standards = {}
local function add_standard(name, std)
  local list = add_fields({}, "", expect(std, "table", "a std").globals, true, "globals")
  standards[name] = add_fields(list, "", std.read_globals, false, "read_globals")
  return name
end

local function flatten(given, glob)
  local options, std = {}, expect(given, "table", "each item of files").std
  if type(std) == "table" then std = add_standard(tostring(std):gsub(" ", ""), std) end
  if std then options.std = { expect(std, "string", "std") } end
  for name in ("global unused redefined unused_args unused_secondaries self module allow_defined \z
                allow_defined_top compat"):gmatch("%S+") do
    if given[name] ~= nil then options[name] = expect(given[name], "boolean", name) end
  end
  for name in ("ignore enable only not_globals"):gmatch("%S+") do
    options[name] = strings(given[name], name)
  end
  for name in ("globals new_globals read_globals new_read_globals"):gmatch("%S+") do
    options[name] = given[name] and add_fields({}, "", given[name], not name:find("read"), name)
  end
  return { glob = glob, options = options }
end

return function(returned)
  if type(returned) == "table" then
    for name, value in pairs(returned) do G[name] = value end
  end
  for name, std in pairs(expect(G.stds, "table", "stds")) do add_standard(tostring(name), std) end
  local sections = { flatten(G) }
  for glob, given in pairs(expect(G.files, "table", "files")) do
    sections[#sections + 1] = flatten(given, expect(glob, "string", "each key of files"))
  end
  return encode { standards = standards, sections = sections,
    excluded = strings(G.exclude_files, "exclude_files"),
    included = strings(G.include_files, "include_files") }
end
)lua";

// Nothing in it reaches the standard streams, which
// may be an editor's.
std::unique_ptr<Session> make_sandbox(const std::string& script_path) {
  SessionOptions options;
  options.budgets = {.instructions = 10'000'000, .memory = std::uint64_t{64} << 20};
  options.jit = false;
  options.script_path = script_path;
  auto session = std::make_unique<Session>(options);
  LibraryOptions& library = session->library_options();
  library.reads_standard_input = false;
  library.output = library.errors = [](std::string_view) {};
  return session;
}

std::string run_and_flatten(const std::string& path) {
  const std::string text = InputFile(path).read_all();
  const std::unique_ptr<Session> session = make_sandbox(path);
  std::string json;
  const Completion end = session->protect([&] {
    Thread& thread = session->thread();
    const std::size_t slot = thread.size();
    session->push_chunk(flattener, "=luacheckrc", BackendKind::vm);
    thread.call(slot, 1);
    session->push_chunk(text, "@" + path, BackendKind::vm, SourceForm::file);
    thread.call(slot + 1, 1);
    thread.call(slot, 1);
    json = thread.at(slot).as_string()->view();
  });
  if (end.succeeded()) return json;
  Diagnostic error = end.diagnostic.value_or(Diagnostic{.message = "it called os.exit"});
  if (!error.location.source || !error.location.source->name.starts_with('@')) {
    error = {.message = formatted("{}: {}", path, error.message)};
  }
  error.kind = DiagnosticKind::usage;
  error.help = "it runs with budgets and no permissions; `--no-config` leaves it out";
  error.traceback.clear();
  throw DiagnosticError(std::move(error));
}

std::span<const JsonValue> children_of(const JsonValue* value) {
  return value != nullptr ? std::span(value->children, value->count) : std::span<const JsonValue>();
}

std::string_view text_of(const JsonValue* value) { return value != nullptr ? value->text : ""; }

void add_globals(analysis::GlobalSet& set, const JsonValue& list) {
  for (const JsonValue& entry : children_of(&list)) {
    set.add(text_of(entry.find("path")),
            {text_of(entry.find("writable")) == "true", text_of(entry.find("open")) == "true"});
  }
}

bool matches_parts(std::span<const std::string_view> glob, std::span<const std::string_view> path) {
  // Which prefixes of the path the glob's parts so far can cover.
  std::vector<char> covers(path.size() + 1);
  covers[0] = 1;
  for (const std::string_view part : glob) {
    if (part == "**") {
      std::fill(std::ranges::find(covers, 1), covers.end(), 1);
      continue;
    }
    for (std::size_t size = path.size(); size > 0; --size) {
      covers[size] = covers[size - 1] != 0 && fnmatch(std::string(part).c_str(),
                                                      std::string(path[size - 1]).c_str(), 0) == 0;
    }
    covers[0] = 0;
  }
  return std::ranges::count(covers, 1) > 0;
}

}  // namespace

bool matches_glob(std::string_view glob, std::string_view path) {
  return matches_parts(analysis::split(glob, "/"), analysis::split(path, "/"));
}

Luacheckrc::Luacheckrc(const std::string& path) : folder_(analysis::folder_of(path)) {
  const JsonTree tree(run_and_flatten(path));
  const JsonValue& root = tree.root();
  std::string literal_folder;
  for (const char character : folder_) {
    literal_folder.append(std::string_view("*?[\\").find(character) != std::string_view::npos
                              ? "\\"
                              : "") += character;
  }
  const auto absolute = [&](std::string_view glob) {
    return analysis::absolute_path(
        glob.starts_with('/') ? std::string(glob) : formatted("{}/{}", literal_folder, glob));
  };
  for (const JsonValue& glob : children_of(root.find("excluded")))
    excluded_.push_back(absolute(glob.text));
  for (const JsonValue& glob : children_of(root.find("included")))
    included_.push_back(absolute(glob.text));
  for (const JsonValue& standard : children_of(root.find("standards"))) {
    add_globals(standards_[std::string(standard.key)], standard);
  }
  for (const JsonValue& section : children_of(root.find("sections"))) {
    const JsonValue* glob = section.find("glob");
    analysis::Options& options =
        glob == nullptr ? options_ : sections_.emplace_back(Section{absolute(glob->text)}).options;
    for (const JsonValue& option : children_of(section.find("options"))) {
      std::vector<std::string_view> arguments;
      if (option.key.ends_with("globals") && option.key != "not_globals") {
        add_globals(option.key.ends_with("read_globals") ? options.read_globals : options.globals,
                    option);
      } else {
        for (const JsonValue& argument : children_of(&option)) arguments.push_back(argument.text);
      }
      const std::string problem =
          options.set(option.key, arguments, option.text != "false", standards_);
      if (!problem.empty()) usage_error(formatted("{}: {}", path, problem));
    }
  }
  std::ranges::sort(sections_, {}, [](const Section& section) {
    const auto literal_size = std::ssize(section.glob) - std::ranges::count(section.glob, '*');
    return std::pair(literal_size, std::string_view(section.glob));
  });
}

std::vector<const analysis::Options*> Luacheckrc::sections_for(std::string_view path) const {
  std::vector<const analysis::Options*> found;
  for (const Section& section : sections_) {
    if (matches_glob(section.glob, path)) found.push_back(&section.options);
  }
  return found;
}

bool Luacheckrc::excludes(std::string_view path) const {
  const auto matches = [&](const std::string& glob) { return matches_glob(glob, path); };
  const bool is_included = included_.empty() || std::ranges::any_of(included_, matches);
  return !is_included || std::ranges::any_of(excluded_, matches);
}

analysis::PatternMatcher make_pattern_matcher() {
  return [](const std::string& pattern, std::string_view subject) {
    static thread_local const std::unique_ptr<Session> session = make_sandbox("");
    session->reset_budgets();
    bool is_match = false;
    const Completion end = session->protect([&] {
      Thread& thread = session->thread();
      State& state = session->state();
      const std::size_t slot = thread.size();
      thread.push(state.globals->get_named(state, "string").as_table()->get_named(state, "find"));
      thread.push(new_string(state, subject));
      thread.push(new_string(state, pattern));
      thread.call(slot, 1);
      is_match = thread.pop().is_truthy();
    });
    if (end.diagnostic)
      usage_error(formatted("in the pattern '{}': {}", pattern, end.diagnostic->message));
    return is_match;
  };
}

}  // namespace ember::tools
