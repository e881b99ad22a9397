// Reads the JSON form. Only the shape of each member is checked here; the verifier does the rest.
#include <algorithm>
#include <array>

#include "bytecode/json_form.h"
#include "bytecode/listing.h"
#include "bytecode/pools.h"
#include "bytecode/verifier.h"
#include "support/json_stream.h"
#include "support/text.h"

namespace ember {
namespace {

class BytecodeReader {
public:
  explicit BytecodeReader(StreamReader& reader) : json_(reader, StreamKind::bytecode, "main") {}

  Program read() {
    json_.member(json_.root(), "main");
    Program program{json_.source(), {}, function(*json_.child(json_.root(), "main"), 1)};
    program.strings = strings_.take();
    if (const auto fault = find_fault(program)) {
      const JsonValue& object = *by_ordinal_[fault->prototype->ordinal];
      json_.fail(fault->offset ? json_.element(object, "code", *fault->offset) : object,
                 fault->message);
    }
    return program;
  }

private:
  void allow(const JsonValue& object, std::initializer_list<std::string_view> members) const {
    json_.check_members(object, {members.begin(), members.size()});
  }

  void each(const JsonValue& object, std::string_view member, auto read) {
    const std::size_t count = json_.count(object, member);
    for (std::size_t index = 0; index < count; ++index) read(json_.element(object, member, index));
  }

  std::uint32_t number(const JsonValue& object, std::string_view member) const {
    json_.member(object, member);
    return json_.position(object, member, 0);
  }

  std::uint8_t small_number(const JsonValue& object, std::string_view member) const {
    const std::uint32_t value = json_.position(object, member, 0);
    if (value > max_registers)
      json_.fail(object, formatted("the member \"{}\" is too large", member));
    return static_cast<std::uint8_t>(value);
  }

  std::string name(const JsonValue& object, std::string_view absent) {
    return std::string(object.find("name") != nullptr ? json_.bytes(object, "name") : absent);
  }

  Prototype function(const JsonValue& object, int depth) {
    if (depth > max_function_depth) json_.fail(object, "functions are nested too deeply");
    allow(object, {"name", "parameters", "varargs", "registers", "first_line", "last_line",
                   "upvalues", "locals", "code", "functions"});
    Prototype prototype;
    prototype.ordinal = by_ordinal_.size();
    by_ordinal_.push_back(&object);
    prototype.name = name(object, depth == 1 ? "main" : "?");
    prototype.parameter_count = small_number(object, "parameters");
    prototype.register_count = small_number(object, "registers");
    prototype.has_varargs = json_.flag(object, "varargs");
    prototype.first_line = json_.position(object, "first_line", 0);
    prototype.last_line = json_.position(object, "last_line", 0);
    each(object, "upvalues", [&](const JsonValue& upvalue) {
      allow(upvalue, {"from_register", "index", "name"});
      prototype.captures.push_back({json_.flag(upvalue, "from_register"),
                                    small_number(upvalue, "index"), name(upvalue, "")});
    });
    each(object, "locals", [&](const JsonValue& local) {
      allow(local, {"name", "first", "end"});
      prototype.locals.push_back({name(local, "?"), number(local, "first"), number(local, "end")});
    });
    bool has_spans = false;
    each(object, "code", [&](const JsonValue& written) {
      has_spans |= written.find("span") != nullptr;
      instruction(written, prototype);
    });
    if (!has_spans) prototype.spans.clear();
    prototype.constants = constants_.take();
    each(object, "functions",
         [&](const JsonValue& child) { prototype.children.push_back(function(child, depth + 1)); });
    return prototype;
  }

  void instruction(const JsonValue& object, Prototype& prototype) {
    allow(object, {"opcode", "a", "b", "c", "span", "origins"});
    const std::string_view word = json_.bytes(object, "opcode");
    const auto* found = std::ranges::find(opcode_descriptions, word, &OpcodeDescription::name);
    if (found == opcode_descriptions.end()) {
      json_.fail(object, formatted("unknown instruction {}", quoted_string(word)));
    }
    const auto offset = static_cast<std::uint32_t>(prototype.code.size());
    prototype.code.push_back({static_cast<Opcode>(found - opcode_descriptions.begin()),
                              operand(object, "a", found->operands[0]),
                              operand(object, "b", found->operands[1]),
                              operand(object, "c", found->operands[2])});
    prototype.spans.push_back(json_.span(object, "span", {}));
    each(object, "origins",
         [&](const JsonValue& written) { prototype.origins.push_back(origin(written, offset)); });
  }

  std::int32_t operand(const JsonValue& object, std::string_view member, OperandKind kind) {
    if (kind == OperandKind::unused) {
      if (object.find(member) == nullptr) return 0;
      json_.fail(object, formatted("this instruction has no operand \"{}\"", member));
    }
    const JsonValue& value = json_.member(object, member);
    if (kind == OperandKind::count && value.text == "all") return all_values;
    if (kind == OperandKind::constant ||
        (kind == OperandKind::value && value.type == JsonType::object)) {
      return constants_.add(constant(*json_.child(object, member)));
    }
    return static_cast<std::int32_t>(number(object, member));
  }

  Constant constant(const JsonValue& object) {
    allow(object, {"string", "integer", "float", "boolean", "nil"});
    if (object.count != 1) json_.fail(object, "a constant has one member, which names its type");
    if (object.find("string") != nullptr) return strings_.add(json_.bytes(object, "string"));
    if (object.find("integer") != nullptr) return json_.integer(object, "integer");
    if (object.find("float") != nullptr) return json_.floating(object, "float");
    if (object.find("boolean") != nullptr) return json_.flag(object, "boolean");
    json_.member(object, "nil");
    return std::monostate();
  }

  OperandOrigin origin(const JsonValue& object, std::uint32_t offset) {
    allow(object, {"operand", "kind", "name", "span"});
    const auto* found = std::ranges::find(origin_kind_names, json_.bytes(object, "kind"));
    if (found == origin_kind_names.end()) json_.fail(object, "unknown kind of origin");
    const auto kind = static_cast<OriginKind>(found - origin_kind_names.begin());
    return {offset, small_number(object, "operand"), kind,
            kind == OriginKind::none ? StringIndex{} : strings_.add(json_.bytes(object, "name")),
            json_.span(object, "span", {})};
  }

  JsonReader json_;
  StringPool strings_;
  ConstantPool constants_;  // Of the function whose code is being read.
  std::vector<const JsonValue*> by_ordinal_;
};

}  // namespace

Program read_bytecode_json(StreamReader& reader) { return BytecodeReader(reader).read(); }

}  // namespace ember
