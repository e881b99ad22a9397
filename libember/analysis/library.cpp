// The descriptions. Hover shows the comment above a name. A function returns `file` or a string
// here only so that completion knows what its result can do.
#include "analysis/library.h"

#include <memory>

namespace ember::analysis {
namespace {

constexpr std::string_view standard_text = R"lua(
local file = {}
-- Closes the file. One from io.popen also gives the program's status, as os.execute does.
function file:close() end
-- Writes out what is buffered.
function file:flush() end
-- An iterator that reads with these formats each time; lines by default. The file stays open.
function file:lines(...) end
-- Reads a value for each format: "l" a line, "L" with its end, "n" a number, "a" the rest, or a
-- count of bytes. Gives nil where there is none.
function file:read(...) end
-- Moves `offset` bytes from "set", "cur" (the default) or "end", and gives the new position.
function file:seek(whence, offset) end
-- Sets buffering to "no", "line" or "full".
function file:setvbuf(mode, size) end
-- Writes strings and numbers, and gives the file.
function file:write(...) return file end

-- The table that holds the globals.
_G = _G
-- The version of the language.
_VERSION = "Lua 5.4"
-- The script's arguments from 1 on, and its own name at 0.
arg = arg
-- Raises `message` if `value` is nil or false. Otherwise gives all its arguments.
function assert(value, message, ...) end
-- Controls the collector: "collect" (the default), "count", "step", "stop", "restart",
-- "isrunning", "incremental" or "generational".
function collectgarbage(option, ...) end
-- Runs a file, or stdin, and gives what it returns.
function dofile(filename) end
-- Raises any value. A string gets the position of this call (level 1), of the caller's (2), or
-- none (0).
function error(message, level) end
-- The value's metatable, or that table's __metatable field if it has one.
function getmetatable(object) end
-- Iterates over 1, list[1], then 2, list[2], and so on up to the first nil.
function ipairs(list) end
-- Compiles a string, or the pieces that a function gives, into a function; or gives nil and a
-- message. `mode` is "t", "b" or "bt", and `env` becomes its _ENV.
function load(chunk, chunkname, mode, env) end
-- Like load, for a file or stdin.
function loadfile(filename, mode, env) end
-- The key after `key` and its value: the first for nil, and nil after the last.
function next(table, key) end
-- Iterates over every key and value, or as __pairs says.
function pairs(table) end
-- Calls f. Gives true and its results, or false and the error.
function pcall(f, ...) end
-- Writes the values to stdout as tostring shows them, with tabs between, and a newline.
function print(...) end
-- Compares without __eq.
function rawequal(a, b) end
-- Reads table[key] without __index.
function rawget(table, key) end
-- The length of a table or string, without __len.
function rawlen(value) end
-- Sets table[key] without __newindex, and gives the table.
function rawset(table, key, value) end
-- Loads a module, once, and gives what it returned.
function require(name) end
-- The arguments from number `index` on; a negative one counts from the end. "#" counts them.
function select(index, ...) end
-- Sets the table's metatable, or removes it for nil, and gives the table.
function setmetatable(table, metatable) end
-- The number that a string spells, or nil. With a base from 2 to 36 it reads an integer.
function tonumber(value, base) end
-- Any value as text, using __tostring or __name.
function tostring(value) return "" end
-- "nil", "boolean", "number", "string", "table", "function", "thread" or "userdata".
function type(value) return "" end
-- Gives a warning made of these strings. "@on" and "@off" switch warnings.
function warn(message, ...) end
-- Like pcall, but an error first goes through `handler`, before the stack unwinds.
function xpcall(f, handler, ...) end

-- Functions that can pause, and go on later.
coroutine = {}
-- Ends a suspended or dead coroutine, closing its variables. Gives true, or false and an error.
function coroutine.close(co) end
-- A new, suspended coroutine that will run f.
function coroutine.create(f) end
-- Whether the coroutine, by default this one, can yield.
function coroutine.isyieldable(co) end
-- Runs it until it yields or ends. Gives true and its values, or false and an error.
function coroutine.resume(co, ...) end
-- The running coroutine, and whether it is the main one.
function coroutine.running() end
-- "running", "suspended", "normal" or "dead".
function coroutine.status(co) end
-- A function that resumes a new coroutine at each call, and passes its errors on.
function coroutine.wrap(f) end
-- Pauses, handing the values to resume. Gives the arguments of the next resume.
function coroutine.yield(...) end

-- Looks into running code. Most of it needs --allow-debug. A function that takes a level or a hook
-- also takes a coroutine first.
debug = {}
-- Runs lines from stdin, until one says `cont`.
function debug.debug() end
-- The hook, its mask and its count.
function debug.gethook(thread) end
-- A table about a function, or the one at a level of the stack. Letters of "nSlutfrL" pick fields.
function debug.getinfo(f, what) end
-- The name and value of a local at a level of the stack.
function debug.getlocal(level, index) end
-- The metatable, whatever __metatable says.
function debug.getmetatable(value) end
-- The registry table.
function debug.getregistry() end
-- The name and value of one of a function's upvalues.
function debug.getupvalue(f, index) end
-- A userdata's n-th user value, and whether it has one.
function debug.getuservalue(userdata, n) end
-- Does nothing. It remains for programs written for Lua 5.4.0.
function debug.setcstacklimit(limit) end
-- Calls `hook` at each call ("c"), return ("r") or line ("l"), and every `count` instructions.
function debug.sethook(hook, mask, count) end
-- Sets a local at a level of the stack, and gives its name.
function debug.setlocal(level, index, value) end
-- Sets the metatable of any value, and gives the value.
function debug.setmetatable(value, metatable) end
-- Sets one of a function's upvalues, and gives its name.
function debug.setupvalue(f, index, value) end
-- Sets a userdata's n-th user value.
function debug.setuservalue(userdata, value, n) end
-- The message, followed by the stack from `level` down.
function debug.traceback(message, level) return "" end
-- A value that is equal for closures that share this upvalue.
function debug.upvalueid(f, index) end
-- Makes upvalue n1 of f1 the same variable as upvalue n2 of f2.
function debug.upvaluejoin(f1, n1, f2, n2) end

-- Files. Opening one needs --allow-read or --allow-write.
io = {}
-- Closes a file, by default the current output.
function io.close(file) end
-- Writes out what the current output has buffered.
function io.flush() end
-- Gives the current input, after setting it to a file or a path if one is given.
function io.input(source) return file end
-- Iterates over a file as file:lines does, and closes it at the end.
function io.lines(filename, ...) end
-- Opens a file to read ("r", the default), write ("w") or append ("a"); "+" allows both. On failure
-- gives nil, a message and a number.
function io.open(filename, mode) return file end
-- Gives the current output, after setting it to a file or a path if one is given.
function io.output(target) return file end
-- Starts a shell command, and gives a file on its output ("r") or input ("w"). Needs --allow-run.
function io.popen(command, mode) return file end
-- Reads from the current input, as file:read does.
function io.read(...) end
-- The standard error stream.
io.stderr = file
-- The standard input stream.
io.stdin = file
-- The standard output stream.
io.stdout = file
-- A new file, open to read and write, that is removed at the end.
function io.tmpfile() return file end
-- "file", "closed file", or nil for any other value.
function io.type(value) end
-- Writes strings and numbers to the current output.
function io.write(...) return file end

-- Mathematics. Angles are in radians.
math = {}
-- The absolute value.
function math.abs(x) end
-- The arc cosine.
function math.acos(x) end
-- The arc sine.
function math.asin(x) end
-- The arc tangent of y/x, in the right quadrant. x is 1 by default.
function math.atan(y, x) end
-- The same as math.atan. Kept from older versions.
function math.atan2(y, x) end
-- The least whole number that is not below x.
function math.ceil(x) end
-- The cosine.
function math.cos(x) end
-- The hyperbolic cosine. Kept from older versions.
function math.cosh(x) end
-- Radians as degrees.
function math.deg(x) end
-- e to the power x.
function math.exp(x) end
-- The greatest whole number that is not above x.
function math.floor(x) end
-- The remainder of x/y, with the sign of x.
function math.fmod(x, y) end
-- m and e such that x is m * 2^e. Kept from older versions.
function math.frexp(x) end
-- Infinity.
math.huge = 1/0
-- m * 2^e. Kept from older versions.
function math.ldexp(m, e) end
-- The logarithm, by default to base e.
function math.log(x, base) end
-- The logarithm to base 10. Kept from older versions.
function math.log10(x) end
-- The greatest of the arguments.
function math.max(x, ...) end
-- The greatest integer.
math.maxinteger = 9223372036854775807
-- The least of the arguments.
function math.min(x, ...) end
-- The least integer.
math.mininteger = -9223372036854775807 - 1
-- The whole part of x, and the fraction.
function math.modf(x) end
-- Half a turn, in radians.
math.pi = 3.141592653589793
-- x^y. Kept from older versions.
function math.pow(x, y) end
-- Degrees as radians.
function math.rad(x) end
-- A float from 0 up to 1; or an integer from 1 to m; or one from m to n.
function math.random(m, n) end
-- Seeds math.random, at random if given nothing. Gives the two parts of the seed.
function math.randomseed(x, y) end
-- The sine.
function math.sin(x) end
-- The hyperbolic sine. Kept from older versions.
function math.sinh(x) end
-- The square root.
function math.sqrt(x) end
-- The tangent.
function math.tan(x) end
-- The hyperbolic tangent. Kept from older versions.
function math.tanh(x) end
-- The integer that equals x, or nil.
function math.tointeger(x) end
-- "integer", "float", or nil for what is not a number.
function math.type(x) end
-- Whether m is below n, both taken as unsigned.
function math.ult(m, n) end

-- The clock, and the operating system.
os = {}
-- Seconds of processor time used.
function os.clock() end
-- A time, by default now, formatted as by strftime. "*t" gives a table, and a leading "!" UTC.
function os.date(format, time) end
-- The seconds from t1 to t2.
function os.difftime(t2, t1) end
-- Runs a shell command. Gives true or nil, "exit" or "signal", and a number. Needs --allow-run.
function os.execute(command) end
-- Ends the program with a status: true (the default), false or a number.
function os.exit(code, close) end
-- An environment variable, or nil. Needs --allow-env.
function os.getenv(name) end
-- Deletes a file or an empty folder. Needs --allow-write.
function os.remove(filename) end
-- Moves a file or folder. Needs --allow-write.
function os.rename(old, new) end
-- Sets the locale, or gives its name for nil.
function os.setlocale(locale, category) end
-- The time in seconds: now, or that of a table with year, month, day, hour, min and sec.
function os.time(date) end
-- The name of a new temporary file.
function os.tmpname() end

-- How `require` finds modules.
package = {}
-- The separators and marks that paths use, one to a line.
package.config = "/\n;\n?\n!\n-\n"
-- Where to look for C modules: templates split by `;`, with `?` for the name.
package.cpath = "" .. ""
-- The modules that are loaded, by name.
package.loaded = package.loaded
-- Loads a C library, and gives one of its functions. Needs --allow-native.
function package.loadlib(path, name) end
-- Where to look for Lua modules: templates split by `;`, with `?` for the name.
package.path = "" .. ""
-- Functions that load modules, by name.
package.preload = package.preload
-- The functions that `require` asks in turn for a loader.
package.searchers = package.searchers
-- The first readable file that the path's templates give for the name, or nil and those tried.
function package.searchpath(name, path, separator, replacement) end

-- Strings of bytes. Positions count from 1, or back from -1. Each function is also a method.
string = {}
-- The codes of the bytes from i (1 by default) to j (i by default).
function string.byte(s, i, j) end
-- The string of the bytes with these codes.
function string.char(...) return "" end
-- A function as bytecode, for load.
function string.dump(f, strip) return "" end
-- Where the pattern first matches from `init` on: its start, end and captures, or nil. With
-- `plain`, no character is special.
function string.find(s, pattern, init, plain) end
-- Fills in %d, %s, %f, %g, %x, %q and the like with the arguments.
function string.format(format, ...) return "" end
-- Iterates over the matches, giving each one's captures, or the whole match.
function string.gmatch(s, pattern, init) end
-- Replaces all matches, or the first n, using a string with %1, a table or a function. Gives the
-- result and the number of matches.
function string.gsub(s, pattern, replacement, n) return "" end
-- The number of bytes.
function string.len(s) end
-- A copy in lower case.
function string.lower(s) return "" end
-- The captures of the first match from `init` on, or the whole match, or nil.
function string.match(s, pattern, init) return "" end
-- The values in binary, laid out as the format says.
function string.pack(format, ...) return "" end
-- The length of what string.pack gives for a format of fixed size.
function string.packsize(format) end
-- n copies, with the separator between them.
function string.rep(s, n, separator) return "" end
-- The bytes in the opposite order.
function string.reverse(s) return "" end
-- The bytes from i to j, by default the last.
function string.sub(s, i, j) return "" end
-- The values that string.pack laid out, and the position after them.
function string.unpack(format, s, position) end
-- A copy in upper case.
function string.upper(s) return "" end

-- Lists.
table = {}
-- Joins the strings and numbers from i to j, by default all, with the separator between them.
function table.concat(list, separator, i, j) return "" end
-- Puts a value at a position, moving later ones up. With two arguments, appends the second.
function table.insert(list, position, value) end
-- Copies source[first..last] to target[to...], and gives the target, by default the source.
function table.move(source, first, last, to, target) end
-- A list of the arguments, with their count in the field n.
function table.pack(...) end
-- Takes out and gives the value at a position, by default the last, moving later ones down.
function table.remove(list, position) end
-- Sorts in place, by `<` or by less(a, b). Equal values may change places.
function table.sort(list, less) end
-- The values from i to j, by default all.
function table.unpack(list, i, j) end

-- Text in UTF-8. Positions are in bytes.
utf8 = {}
-- The string of the characters with these code points.
function utf8.char(...) return "" end
-- A pattern that matches one character.
utf8.charpattern = "[\0-\x7F\xC2-\xFD][\x80-\xBF]*"
-- The code points of the characters that start from i to j.
function utf8.codepoint(s, i, j, lax) end
-- Iterates over each character's position and code point.
function utf8.codes(s, lax) end
-- How many characters start from i to j, or nil and the position of a bad byte.
function utf8.len(s, i, j, lax) end
-- Where the n-th character starts, counting from position i.
function utf8.offset(s, n, i) end
)lua";

constexpr std::string_view policy_text = R"lua(
-- The document that is being judged.
input = input
-- The members of the documents given by --data.
data = data
-- Refuses the document. Given one of its tables, and a key, the finding points there.
function deny(message, table, key) end
-- Like deny, but the document still passes, unless --fail-on-warn is given.
function warn(message, table, key) end
)lua";

constexpr std::string_view policy_test_text = R"lua(
-- Declares a test.
function test(name, body) end
-- Fails unless the policy denies the document, with a message that holds the text.
function assert_denies(document, text, options) end
-- Fails unless the policy warns of the document, with a message that holds the text.
function assert_warns(document, text, options) end
-- Fails if the policy finds anything in the document.
function assert_passes(document, options) end
-- The list of what the policy finds in the document.
function judge(document, options) end
)lua";

constexpr std::string_view json_module_text = R"lua(
local json = {}
-- The table, or a new one, marked as an array.
function json.array(table) end
-- The value of a JSON text.
function json.decode(text) end
-- The value as one line of JSON.
function json.encode(value) return "" end
-- Whether the table holds a null at this key.
function json.is_null(table, key) end
-- JSON's null, as decode gives it and encode takes it.
json.null = json.null
return json
)lua";

constexpr std::string_view policy_module_text = R"lua(
local policy = {}
-- The path of the file that is being judged.
policy.file = "" .. ""
-- What is at a path such as "spec.containers[1].image", or nil. Further arguments are plain keys.
function policy.get(value, path, ...) end
-- Whether the value is a list.
function policy.is_list(value) end
-- Iterates over the list at a path, or over nothing if it is absent.
function policy.items(value, path, ...) end
-- Iterates over the members of the object at a path, or over nothing if it is absent.
function policy.members(value, path, ...) end
return policy
)lua";

constexpr std::string_view built_in_path = "(built in)";

template <const std::string_view& text>
const Document& parsed() {
  static const Document document(std::string(built_in_path),
                                 std::make_shared<Source>(Source{"=ember", std::string(text)}));
  return document;
}

}  // namespace

const Document& standard_library() { return parsed<standard_text>(); }
const Document& policy_globals() { return parsed<policy_text>(); }
const Document& policy_test_globals() { return parsed<policy_test_text>(); }

std::vector<const Document*> libraries_of(const Document& document) {
  if (document.is_policy_test()) return {&policy_test_globals(), &standard_library()};
  if (document.is_policy()) return {&policy_globals(), &standard_library()};
  return {&standard_library()};
}

const Symbol* built_in_module(std::string_view name) {
  if (name == "ember.json") return parsed<json_module_text>().symbols().exported;
  if (name == "ember.policy") return parsed<policy_module_text>().symbols().exported;
  const Symbol* table = standard_library().global(name);
  return table != nullptr && table->first_field != nullptr ? table : nullptr;
}

bool is_built_in(const Document& document) { return document.path() == built_in_path; }

}  // namespace ember::analysis
