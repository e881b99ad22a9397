// Checks the values of flags, and turns them into budgets, grants and switches.
#include "common/script_options.h"

#include "support/format.h"
#include "support/limit.h"
#include "support/numeral.h"

namespace ember::tools {
namespace {

void read_limit(const CommandLine& line, Flag flag, LimitUnit unit,
                std::optional<std::uint64_t>& limit) {
  if (const auto text = line.value(flag)) limit = parse_limit(spelling(flag), *text, unit);
}

// A bare number is seconds.
std::optional<std::chrono::nanoseconds> parse_timeout(std::string_view text) {
  if (text == "none") return std::nullopt;
  constexpr double longest_seconds = 1e9;
  for (const auto& [unit, scale] : {std::pair<std::string_view, double>("", 1),
                                    {"ms", 1e-3},
                                    {"s", 1},
                                    {"m", 60},
                                    {"h", 3600}}) {
    if (!text.ends_with(unit)) continue;
    const auto number = parse_number(text.substr(0, text.size() - unit.size()));
    const std::chrono::duration<double> time(number ? scale * as_float(*number) : 0);
    if (time.count() > 0 && time.count() <= longest_seconds)
      return std::chrono::ceil<std::chrono::nanoseconds>(time);
  }
  usage_error(formatted("'{}' is not a value for --timeout", text),
              "write a time above zero, like 200ms, 1.5s, 2m or 1h; or none");
}

Grant read_grant(const CommandLine& line, Flag flag) {
  Grant grant;
  for (const std::string& list : line.values(flag)) {
    grant.all = grant.all || list.empty();
    for (std::size_t begin = 0; !list.empty() && begin <= list.size();) {
      const std::string& item =
          grant.only.emplace_back(list.substr(begin, list.find(',', begin) - begin));
      if (item.empty()) usage_error(formatted("{} has an empty item", spelling(flag)));
      begin += item.size() + 1;
    }
  }
  return grant;
}

Grants read_grants(const CommandLine& line) {
  if (line.has(Flag::allow_all)) return Grants::everything();
  return {.read = read_grant(line, Flag::allow_read),
          .write = read_grant(line, Flag::allow_write),
          .environment = read_grant(line, Flag::allow_env),
          .run = line.has(Flag::allow_run),
          .debug = line.has(Flag::allow_debug),
          .native = line.has(Flag::allow_native)};
}

}  // namespace

std::optional<Integer> read_integer(const CommandLine& line, Flag flag) {
  const auto text = line.value(flag);
  if (!text) return std::nullopt;
  const auto number = parse_number(*text);
  if (!number || !std::holds_alternative<Integer>(*number)) {
    usage_error(formatted("{} takes an integer, not '{}'", spelling(flag), *text));
  }
  return std::get<Integer>(*number);
}

void read_script_flags(const CommandLine& line, SessionOptions& options) {
  read_limit(line, Flag::max_instructions, LimitUnit::count, options.budgets.instructions);
  read_limit(line, Flag::max_memory, LimitUnit::bytes, options.budgets.memory);
  read_limit(line, Flag::max_depth, LimitUnit::count, options.budgets.depth);
  if (const auto text = line.value(Flag::timeout)) options.budgets.timeout = parse_timeout(*text);
  options.grants = read_grants(line);
  options.seed = read_integer(line, Flag::seed);
  options.traces.gc = line.has(Flag::trace_gc);
  options.traces.tables = line.has(Flag::trace_tables);
  options.traces.upvalues = line.has(Flag::trace_upvalues);
  options.traces.modules = line.has(Flag::trace_modules);
  options.traces.host = line.has(Flag::trace_host);
  options.traces.inline_caches = line.has(Flag::trace_ic);
  options.traces.jit = line.has(Flag::trace_jit);
  options.gc_stress = line.has(Flag::gc_stress);
  options.gc_slices = line.has(Flag::gc_slices);
  const Flag interval_flag = options.gc_slices ? Flag::gc_slices : Flag::gc_every;
  if (const auto interval = read_integer(line, interval_flag)) {
    if (*interval < 1 || *interval > UINT32_MAX)
      usage_error(options.gc_slices ? "--gc-slices is out of range" : "--gc-every is out of range");
    options.gc_interval = static_cast<std::uint32_t>(*interval);
  }
  options.jit_without = line.value(Flag::jit_without).value_or("");
  options.jit = !line.has(Flag::no_jit);
  options.jit_stress = read_integer(line, Flag::jit_stress);
  if (const auto threshold = read_integer(line, Flag::jit_threshold)) {
    if (*threshold < 0 || *threshold > UINT32_MAX) usage_error("--jit-threshold is out of range");
    options.jit_threshold = static_cast<std::uint32_t>(*threshold);
  }
}

}  // namespace ember::tools
