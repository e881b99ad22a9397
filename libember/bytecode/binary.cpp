// Writes and reads the binary form. The two classes mirror each other, part for part.
//
// Numbers are varints, and positions are differences from a neighbour, so most take one byte. A
// string is written out where it is first used, and by its number after that.
#include "bytecode/binary.h"

#include <algorithm>

#include "bytecode/flow.h"
#include "bytecode/verifier.h"

namespace ember {
namespace {

// Stored files hold these numbers, and those of Opcode and OriginKind.
enum class ConstantTag : std::uint8_t { nil, false_, true_, integer, floating, string };
enum class Positions : std::uint8_t { none, lines, spans };

constexpr int origin_kind_bits = 4;

Prototype unpack(const Prototype& function);

// With no strings, the writer and the reader take each string's index for its number.
class BinaryWriter {
public:
  BinaryWriter(StreamWriter& out, const std::vector<std::string>* strings)
      : out_(out), strings_(strings), string_numbers_(strings != nullptr ? strings->size() : 0) {}

  void function(const Prototype& prototype) {
    if (!prototype.packed.empty()) return function(unpack(prototype));
    out_.string(prototype.name);
    out_.byte(prototype.parameter_count);
    out_.byte(prototype.register_count);
    out_.byte(prototype.has_varargs);
    out_.varint(prototype.first_line);
    out_.varint(prototype.last_line);
    list(prototype.captures, [&](const Capture& capture) {
      out_.varint(capture.index << 1 | (capture.from_register ? 1 : 0));
      out_.string(capture.name);
    });
    list(prototype.constants, [&](const Constant& each) { constant(each); });
    std::uint32_t offset = 0;
    list(prototype.code, [&](const Instruction& each) { instruction(each, offset++); });
    positions(prototype.spans);
    list(prototype.locals, [&](const LocalVariable& local) {
      out_.string(local.name);
      out_.varint(local.first_offset);
      out_.varint(local.end_offset - local.first_offset);
    });
    origins(prototype.origins);
    list(prototype.children, [&](const Prototype& child) { function(child); });
  }

private:
  template <typename T, typename Write>
  void list(const std::vector<T>& items, Write write) {
    out_.varint(items.size());
    for (const T& item : items) write(item);
  }

  void difference(std::uint32_t value, std::uint32_t base) {
    out_.signed_varint(static_cast<std::int32_t>(value - base));
  }

  void span(Span span, Span previous) {
    difference(span.line, previous.line);
    difference(span.begin, previous.begin);
    out_.varint(span.end - span.begin);
  }

  void string(StringIndex index) {
    if (strings_ == nullptr) return out_.varint(static_cast<std::size_t>(index));
    std::uint32_t& number = string_numbers_[static_cast<std::size_t>(index)];
    out_.varint(number);
    if (number != 0) return;
    number = ++strings_written_;
    out_.string((*strings_)[static_cast<std::size_t>(index)]);
  }

  void constant(const Constant& constant) {
    const auto tag = [&](ConstantTag value) { out_.byte(static_cast<std::uint8_t>(value)); };
    if (const auto* index = std::get_if<StringIndex>(&constant)) {
      tag(ConstantTag::string);
      string(*index);
    } else if (const auto* integer = std::get_if<Integer>(&constant)) {
      tag(ConstantTag::integer);
      out_.signed_varint(*integer);
    } else if (const auto* number = std::get_if<double>(&constant)) {
      tag(ConstantTag::floating);
      out_.float_bits(*number);
    } else if (const auto* truth = std::get_if<bool>(&constant)) {
      tag(*truth ? ConstantTag::true_ : ConstantTag::false_);
    } else {
      tag(ConstantTag::nil);
    }
  }

  void instruction(const Instruction& instruction, std::uint32_t offset) {
    const auto& kinds = describe(instruction.opcode).operands;
    const auto operand = [&](OperandKind kind, std::int32_t value) {
      if (kind != OperandKind::unused) difference(value, is_target(kind) ? offset : 0);
    };
    out_.byte(static_cast<std::uint8_t>(instruction.opcode));
    operand(kinds[0], instruction.a);
    operand(kinds[1], instruction.b);
    operand(kinds[2], instruction.c);
  }

  void positions(const std::vector<Span>& spans) {
    const bool has_offsets =
        std::any_of(spans.begin(), spans.end(), [](Span each) { return each.end != 0; });
    const Positions detail =
        has_offsets ? Positions::spans : (spans.empty() ? Positions::none : Positions::lines);
    out_.byte(static_cast<std::uint8_t>(detail));
    for (const Span each : spans) {
      if (has_offsets) {
        span(each, previous_span_);
      } else {
        difference(each.line, previous_span_.line);
      }
      previous_span_ = each;
    }
  }

  void origins(const std::vector<OperandOrigin>& origins) {
    std::uint32_t offset = 0;
    list(origins, [&](const OperandOrigin& origin) {
      out_.varint(origin.offset - offset);
      out_.varint(origin.operand << origin_kind_bits | static_cast<int>(origin.kind));
      if (origin.kind != OriginKind::none) string(origin.name);
      span(origin.span, previous_origin_);
      offset = origin.offset;
      previous_origin_ = origin.span;
    });
  }

  StreamWriter& out_;
  const std::vector<std::string>* strings_;
  std::vector<std::uint32_t> string_numbers_;  // From 1; 0 until the string has been written.
  std::uint32_t strings_written_ = 0;
  Span previous_span_;
  Span previous_origin_;
};

// Sums may wrap around on damaged input, which the verifier then rejects.
class BinaryReader {
public:
  BinaryReader(StreamReader& in, std::vector<std::string>* strings) : in_(in), strings_(strings) {}

  Prototype function(int depth) {
    if (depth > max_function_depth) in_.fail("functions are nested too deeply");
    Prototype prototype;
    prototype.ordinal = functions_read_++;
    prototype.name = in_.string();
    prototype.parameter_count = in_.byte();
    prototype.register_count = in_.byte();
    prototype.has_varargs = in_.bounded(1) != 0;
    prototype.first_line = in_.bounded();
    prototype.last_line = in_.bounded();
    list(prototype.captures, [&] {
      const std::uint32_t place = in_.bounded(0x1FF);
      return Capture{(place & 1) != 0, static_cast<std::uint8_t>(place >> 1),
                     std::string(in_.string())};
    });
    list(prototype.constants, [&] { return constant(); });
    list(prototype.code, [&] { return instruction(prototype.code.size()); });
    positions(prototype.spans, prototype.code.size());
    list(prototype.locals, [&] {
      LocalVariable local{std::string(in_.string()), in_.bounded(), in_.bounded()};
      local.end_offset += local.first_offset;
      return local;
    });
    origins(prototype.origins);
    list(prototype.children, [&] { return function(depth + 1); });
    return prototype;
  }

private:
  template <typename T, typename Read>
  void list(std::vector<T>& items, Read read) {
    // The count may be a lie, so only a little memory is taken on its word.
    constexpr std::size_t bytes_on_trust = std::size_t{16} * 1024;
    const std::size_t count = in_.bounded();
    items.reserve(std::min(count, bytes_on_trust / sizeof(T)));
    while (items.size() < count) items.push_back(read());
  }

  std::uint32_t sum(std::uint32_t base) {
    return base + static_cast<std::uint32_t>(in_.signed_varint());
  }

  Span span(Span previous) {
    const std::uint32_t line = sum(previous.line);
    const std::uint32_t begin = sum(previous.begin);
    return {begin, begin + in_.bounded(), line};
  }

  StringIndex string() {
    if (strings_ == nullptr) return StringIndex{in_.bounded()};
    const std::uint32_t number = in_.bounded(strings_->size());
    if (number != 0) return StringIndex{number - 1};
    strings_->emplace_back(in_.string());
    return static_cast<StringIndex>(strings_->size() - 1);
  }

  Constant constant() {
    switch (static_cast<ConstantTag>(in_.byte())) {
      case ConstantTag::nil: return std::monostate();
      case ConstantTag::false_: return false;
      case ConstantTag::true_: return true;
      case ConstantTag::integer: return in_.signed_varint();
      case ConstantTag::floating: return in_.float_bits();
      case ConstantTag::string: return string();
    }
    in_.fail("unknown kind of constant");
  }

  Instruction instruction(std::uint32_t offset) {
    const std::uint8_t number = in_.byte();
    if (number >= opcode_descriptions.size()) in_.fail("unknown opcode");
    const auto opcode = static_cast<Opcode>(number);
    const auto& kinds = describe(opcode).operands;
    const auto operand = [&](OperandKind kind) {
      if (kind == OperandKind::unused) return 0;
      return static_cast<std::int32_t>(sum(is_target(kind) ? offset : 0));
    };
    return {opcode, operand(kinds[0]), operand(kinds[1]), operand(kinds[2])};
  }

  void positions(std::vector<Span>& spans, std::size_t count) {
    const auto detail = static_cast<Positions>(in_.bounded(static_cast<int>(Positions::spans)));
    if (detail == Positions::none) return;
    spans.resize(count);
    for (Span& each : spans) {
      each =
          detail == Positions::spans ? span(previous_span_) : Span{0, 0, sum(previous_span_.line)};
      previous_span_ = each;
    }
  }

  void origins(std::vector<OperandOrigin>& origins) {
    std::uint32_t offset = 0;
    list(origins, [&] {
      OperandOrigin origin;
      origin.offset = offset += in_.bounded();
      const std::uint32_t both = in_.bounded((0x100 << origin_kind_bits) - 1);
      origin.operand = both >> origin_kind_bits;
      origin.kind = static_cast<OriginKind>(both & ((1 << origin_kind_bits) - 1));
      if (origin.kind != OriginKind::none) origin.name = string();
      origin.span = previous_origin_ = span(previous_origin_);
      return origin;
    });
  }

  StreamReader& in_;
  std::vector<std::string>* strings_;
  std::uint32_t functions_read_ = 0;
  Span previous_span_;
  Span previous_origin_;
};

Prototype unpack(const Prototype& function) {
  StreamReader reader(StreamReader::Bare(), {function.packed.data(), function.packed.size()});
  reader.byte();
  return BinaryReader(reader, nullptr).function(1);
}

}  // namespace

int format_version(const Prototype& function) {
  if (!function.packed.empty()) return function.packed.front();
  const bool has_data = std::ranges::find(function.code, Opcode::init_data, &Instruction::opcode) !=
                        function.code.end();
  int version = has_data ? bytecode_version_with_data : stream_version;
  for (const Prototype& child : function.children)
    version = std::max(version, format_version(child));
  return version;
}

// The first byte is the version.
void PrototypePacker::pack(Prototype& function) {
  bytes_.assign(1, static_cast<char>(format_version(function)));
  BinaryWriter(writer_, nullptr).function(function);
  writer_.flush();
  function = {};
  function.packed.assign(bytes_.begin(), bytes_.end());
}

void write_binary(StreamWriter& writer, const Program& program, const Prototype& main) {
  BinaryWriter(writer, &program.strings).function(main);
}

Program read_binary(StreamReader& reader, SourcePointer source) {
  Program program{std::move(source), {}, {}};
  program.main = BinaryReader(reader, &program.strings).function(1);
  return program;
}

}  // namespace ember
