// The `os` table. The clock is free to use; everything else goes through access.h.
#include <climits>
#include <clocale>
#include <cstdlib>
#include <ctime>

#include "runtime/operations.h"
#include "stdlib/access.h"
#include "stdlib/file.h"
#include "stdlib/string_builder.h"
#include "support/format.h"

namespace ember {
namespace {

// Dates and times.

void set_field(const NativeCall& call, Table* table, std::string_view name, const Value& value) {
  call.push_text(name);
  set_index(call.thread(), table, call.thread().top[-1], value);
  call.thread().pop();
}

Value get_field(const NativeCall& call, Table* table, std::string_view name) {
  call.push_text(name);
  call.push(get_index(call.thread(), table, call.thread().top[-1]));
  return call.thread().top[-1];
}

struct DateField {
  std::string_view name;
  int std::tm::* member;
  int offset;                      // What Lua's number is above C's.
  std::optional<int> otherwise{};  // For `os.time`.
};

constexpr auto date_fields = std::to_array<DateField>({
    {"year", &std::tm::tm_year, 1900},
    {"month", &std::tm::tm_mon, 1},
    {"day", &std::tm::tm_mday, 0},
    {"hour", &std::tm::tm_hour, 0, 12},
    {"min", &std::tm::tm_min, 0, 0},
    {"sec", &std::tm::tm_sec, 0, 0},
    {"yday", &std::tm::tm_yday, 1},
    {"wday", &std::tm::tm_wday, 1},
});
constexpr std::size_t fields_read_by_time = 6;

void store_date(const NativeCall& call, Table* table, const std::tm& date) {
  for (const DateField& field : date_fields) {
    set_field(call, table, field.name, Value::integer(Integer{date.*field.member} + field.offset));
  }
  if (date.tm_isdst >= 0) set_field(call, table, "isdst", Value::boolean(date.tm_isdst != 0));
}

int check_date_field(const NativeCall& call, Table* table, const DateField& field) {
  const Value value = get_field(call, table, field.name);
  const std::optional<Integer> number = to_integer(call.state(), value);
  if (!number) {
    if (!value.is_nil()) call.fail(formatted("field '{}' is not an integer", field.name));
    if (!field.otherwise) call.fail(formatted("field '{}' missing in date table", field.name));
    return *field.otherwise;
  }
  if (*number > Integer{INT_MAX} + field.offset || *number < Integer{INT_MIN} + field.offset) {
    call.fail(formatted("field '{}' is out-of-bound", field.name));
  }
  return static_cast<int>(*number - field.offset);
}

Outcome time(NativeCall call) {
  if (call.is_absent(1)) return call.result(Value::integer(std::time(nullptr)));
  Table* table = call.check_table(1);
  call.state().charge(5 * system_call_cost);  // `mktime` searches, and looks at the zone file.
  std::tm date{};
  for (const DateField& field : std::span(date_fields).first(fields_read_by_time)) {
    date.*field.member = check_date_field(call, table, field);
  }
  const Value daylight = get_field(call, table, "isdst");
  date.tm_isdst = daylight.is_nil() ? -1 : static_cast<int>(daylight.is_truthy());
  const std::time_t seconds = std::mktime(&date);
  store_date(call, table, date);
  if (seconds == -1) call.fail("time result cannot be represented in this installation");
  return call.result(Value::integer(seconds));
}

// How many bytes after a `%` make one of C99's conversions; zero if they make none.
std::size_t conversion_length(std::string_view text) {
  const auto is_one_of = [&](std::size_t index, std::string_view letters) {
    return index < text.size() && letters.find(text[index]) != std::string_view::npos;
  };
  if (text.starts_with('E')) return is_one_of(1, "cCxXyY") ? 2 : 0;
  if (text.starts_with('O')) return is_one_of(1, "deHImMSuUVwWy") ? 2 : 0;
  return is_one_of(0, "aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyYzZ%") ? 1 : 0;
}

Outcome format_date(const NativeCall& call, std::string_view format, const std::tm& date) {
  constexpr std::size_t max_conversion_size = 250;
  StringBuilder text(call.state());
  for (std::size_t mark = format.find('%'); mark != std::string_view::npos;
       mark = format.find('%')) {
    text.append(format.substr(0, mark));
    format.remove_prefix(mark);
    const std::size_t length = 1 + conversion_length(format.substr(1));
    if (length == 1) {
      call.argument_error(1, formatted("invalid conversion specifier '{}'", excerpt_of(format)));
    }
    std::array<char, 4> conversion{};
    format.copy(conversion.data(), length);
    format.remove_prefix(length);
    call.state().charge(conversion[1] == 'Z' ? system_call_cost : 10);
    text.advance(std::strftime(text.reserve(max_conversion_size), max_conversion_size,
                               conversion.data(), &date));
  }
  text.append(format);
  return call.result(text.finish());
}

Outcome date(NativeCall call) {
  std::string_view format = call.optional_text(1, "%c");
  const std::time_t seconds = call.optional_integer(2, std::time(nullptr));
  const bool universal = format.starts_with('!');
  if (universal) format.remove_prefix(1);
  call.state().charge(40);
  std::tm fields{};
  if ((universal ? gmtime_r : localtime_r)(&seconds, &fields) == nullptr) {
    call.fail("date result cannot be represented in this installation");
  }
  if (format != "*t") return format_date(call, format, fields);
  Table* table = new_table(call.state(), 0, date_fields.size() + 1);
  call.push(table);
  store_date(call, table, fields);
  return Outcome::values(1);
}

Outcome clock(NativeCall call) {
  call.state().charge(system_call_cost / 2);
  return call.result(Value::floating(static_cast<double>(std::clock()) / CLOCKS_PER_SEC));
}

Outcome time_difference(NativeCall call) {
  const std::time_t later = call.check_integer(1);
  return call.result(Value::floating(std::difftime(later, call.check_integer(2))));
}

// The process.

Outcome exit(NativeCall call) {
  constexpr int internal_error_status = 70;
  const Integer status =
      call[1].is_boolean() ? Integer{!call.at(1).is_truthy()} : call.optional_integer(1, 0) & 0xff;
  const ExitRequest request{static_cast<int>(status), call[2].is_truthy()};
  const LibraryOptions& options = environment_of(call).options;
  if (options.trusted && !request.close_state) std::exit(request.status);
  if (options.trusted) throw ExitRequest(request);
  if (status == internal_error_status) {
    call.argument_error(1, "exit status 70 is reserved for faults in Ember");
  }
  if (options.grants.write.all || !options.grants.write.only.empty()) {
    flush_standard_output();
    std::fflush(nullptr);
  }
  throw ExitRequest(request);
}

// The locale belongs to the whole process, so only a trusted state may see or change it.
Outcome set_locale(NativeCall call) {
  static constexpr auto names =
      std::to_array<std::string_view>({"all", "collate", "ctype", "monetary", "numeric", "time"});
  static constexpr std::array categories = {LC_ALL,      LC_COLLATE, LC_CTYPE,
                                            LC_MONETARY, LC_NUMERIC, LC_TIME};
  const std::string_view name = call.optional_text(1, "C");
  const int category = categories[check_option(call, 2, "all", names)];
  const char* locale = name.empty() || name == "C" || name == "POSIX" ? "C" : nullptr;
  if (environment_of(call).options.trusted) {
    locale = std::setlocale(category, call.is_absent(1) ? nullptr : std::string(name).c_str());
  }
  return locale != nullptr ? call.text_result(locale) : call.result({});
}

Outcome get_variable(NativeCall call) {
  const char* value = Access(call).environment_variable(call.check_string(1)->view());
  if (value == nullptr) return call.result({});
  const std::string_view text = value;
  call.state().charge_bytes(text.size());
  return call.text_result(text);
}

Outcome execute(NativeCall call) {
  if (call.is_absent(1)) return call.result(Value::boolean(Access(call).run_command({}) != 0));
  return command_result(call, Access(call).run_command(call.check_string(1)->view()));
}

// Files.

Outcome remove(NativeCall call) {
  const std::string_view path = call.check_string(1)->view();
  return system_result(call, Access(call).remove_file(path), path);
}

Outcome rename(NativeCall call) {
  const std::string_view from = call.check_string(1)->view();
  return system_result(call, Access(call).rename_file(from, call.check_string(2)->view()));
}

Outcome temporary_name(NativeCall call) {
  const std::string name = Access(call).create_temporary_file();
  if (name.empty()) call.fail("unable to generate a unique filename");
  return call.text_result(name);
}

constexpr auto functions = std::to_array<LibraryFunction>({
    {"clock", clock},
    {"date", date},
    {"difftime", time_difference},
    {"execute", execute},
    {"exit", exit},
    {"getenv", get_variable},
    {"remove", remove},
    {"rename", rename},
    {"setlocale", set_locale},
    {"time", time},
    {"tmpname", temporary_name},
});

}  // namespace

void open_os_library(Thread& thread, Environment& /*environment*/) {
  push_library(thread, functions);
}

}  // namespace ember
