// Reads a listing, which a person may have written or edited. Labels and functions can be used
// before they are defined, so each function is kept as a draft until the whole text has been read.
//
// The offsets in the first column only name instructions for the debug details. Lines can therefore
// be added and deleted without renumbering anything.
#include <algorithm>
#include <cassert>
#include <deque>
#include <map>

#include "bytecode/listing.h"
#include "bytecode/pools.h"
#include "bytecode/verifier.h"
#include "support/characters.h"
#include "support/format.h"
#include "support/stream_scanner.h"
#include "support/suggest.h"
#include "support/text.h"

namespace ember {
namespace {

constexpr std::uint32_t largest_operand = std::numeric_limits<std::int32_t>::max();

// A label or function named by an operand.
struct Reference {
  std::size_t offset = 0;
  std::string name;
  Span span;
};

struct Draft {
  Prototype prototype;
  Span heading;
  bool is_described = false;  // It has a `.function` line.
  bool has_register_count = false;
  bool has_positions = false;
  int depth = 1;
  Draft* parent = nullptr;
  std::vector<Draft*> children;
  std::size_t child_index = 0;

  ConstantPool constants;
  std::map<std::string_view, std::size_t> labels;
  std::vector<Reference> references;
  std::vector<Span> places;            // Where each instruction stands in the listing.
  std::vector<std::uint32_t> numbers;  // Its first column. These never decrease.
  bool is_numbered = false;

  // The first instruction that has this number or a later one.
  std::uint32_t offset_of(std::uint32_t number) const {
    return std::lower_bound(numbers.begin(), numbers.end(), number) - numbers.begin();
  }
};

class ListingReader {
public:
  explicit ListingReader(StreamScanner& in) : in_(in) {}

  Program read(SourcePointer source) {
    while (in_.next_line()) line();
    if (drafts_.empty()) in_.fail("the listing has no instructions");
    link_drafts();
    Program program{std::move(source), {}, assemble(drafts_.front())};
    program.strings = strings_.take();
    if (const auto fault = find_fault(program)) {
      const Draft& draft = *by_ordinal_[fault->prototype->ordinal];
      in_.fail_at(fault->offset ? draft.places[*fault->offset] : draft.heading, fault->message);
    }
    return program;
  }

private:
  bool at_digit() const { return characters::is_digit(in_.peek()); }
  bool at_quote() const { return in_.peek() == '"' || in_.peek() == '\''; }
  std::string name(std::string_view what) {
    return at_quote() ? in_.quoted() : std::string(in_.word(what));
  }

  std::uint32_t prefixed(char prefix, std::string_view what) {
    const std::string_view word = in_.peek_word();
    if (word.size() < 2 || word.find_first_not_of("0123456789", 1) != word.npos ||
        !in_.accept_prefix(prefix)) {
      in_.fail_expected(what);
    }
    return in_.bounded(max_registers);
  }

  std::pair<std::uint32_t, std::uint32_t> range() {
    const std::uint32_t first = in_.bounded();
    if (!in_.accept_prefix('-')) in_.fail_expected("a range, such as `3-7`");
    return {first, in_.bounded()};
  }

  void line() {
    if (in_.accept("==")) return heading();
    if (drafts_.empty()) start_function("main");
    if (in_.accept(".function")) return description();
    if (in_.accept(".upvalue")) return upvalue();
    if (in_.accept(".debug")) {
      current_ = &function();
    } else if (in_.accept(".local")) {
      local();
    } else if (in_.accept(".at")) {
      position();
    } else if (in_.peek() == '.') {
      in_.fail_expected("`.function`, `.upvalue`, `.debug`, `.local` or `.at`");
    } else if (current_ != &drafts_.back()) {
      in_.fail_expected("a debug detail or a heading");
    } else {
      if (in_.peek_word().ends_with(':')) label();
      if (!in_.at_line_end()) instruction();
    }
  }

  void start_function(std::string name) {
    current_ = &drafts_.emplace_back();
    current_->heading = in_.location().span;
    if (drafts_.size() > 1) current_->parent = &drafts_.front();
    by_heading_.emplace(name, current_);
    current_->prototype.name = std::move(name);
  }

  // == NAME ==
  void heading() {
    start_function(name("the function's name"));
    in_.expect("==");
  }

  Draft& function_named(const std::string& name, Span span) {
    if (const auto found = by_identifier_.find(name); found != by_identifier_.end()) {
      return *found->second;
    }
    const auto found = by_heading_.find(name);
    if (found == by_heading_.end())
      in_.fail_at(span, formatted("no function is named {}", quoted_string(name)));
    if (const auto next = std::next(found); next != by_heading_.end() && next->first == name) {
      in_.fail_at(span, formatted("several functions are named {}", quoted_string(name)),
                  "tell them apart with `.function f1`, `.function f2` and so on");
    }
    return *found->second;
  }

  Draft& function() {
    const std::string written = name("a function");
    return function_named(written, in_.location().span);
  }

  // .function [ID] [in PARENT] [parameters N] [varargs] [registers N] [lines A-B]
  void description() {
    Draft& draft = *current_;
    Prototype& prototype = draft.prototype;
    draft.is_described = true;
    for (bool first = true; !in_.at_line_end(); first = false) {
      if (in_.accept("in")) {
        Draft& parent = function();
        if (&draft != &drafts_.back() || &parent == &draft) {
          in_.fail("the enclosing function must come earlier in the listing");
        }
        draft.parent = &parent;
      } else if (in_.accept("parameters")) {
        prototype.parameter_count = in_.bounded(max_registers);
      } else if (in_.accept("varargs")) {
        prototype.has_varargs = true;
      } else if (in_.accept("registers")) {
        prototype.register_count = in_.bounded(max_registers);
        draft.has_register_count = true;
      } else if (in_.accept("lines")) {
        std::tie(prototype.first_line, prototype.last_line) = range();
      } else if (!first) {
        in_.fail_expected("`in`, `parameters`, `varargs`, `registers` or `lines`");
      } else if (!by_identifier_.emplace(in_.word(), &draft).second) {
        in_.fail("another function has this identifier");
      }
    }
  }

  // .upvalue uN from (rN | uN) [NAME]
  void upvalue() {
    auto& captures = current_->prototype.captures;
    if (prefixed('u', "an upvalue, such as `u0`") != captures.size()) {
      in_.fail(formatted("upvalues are declared in order, and the next is u{}", captures.size()));
    }
    in_.expect("from");
    Capture& capture = captures.emplace_back();
    capture.from_register = in_.peek() == 'r';
    capture.index = prefixed(capture.from_register ? 'r' : 'u',
                             "a register or upvalue of the enclosing function");
    if (!in_.at_line_end()) capture.name = name("a name");
  }

  void label() {
    std::string_view name = in_.word();
    name.remove_suffix(1);
    if (!current_->labels.emplace(name, current_->prototype.code.size()).second) {
      in_.fail("this function already has such a label");
    }
  }

  // [OFFSET [LINE | `|`]] MNEMONIC OPERANDS
  void instruction() {
    Draft& draft = *current_;
    Prototype& prototype = draft.prototype;
    std::uint32_t number = draft.numbers.empty() ? 0 : draft.numbers.back();
    if (at_digit()) {
      number = std::max(number, in_.bounded());
      draft.is_numbered = true;
    } else if (!draft.is_numbered) {
      number = prototype.code.size();
    }
    std::uint32_t line = prototype.spans.empty() ? 0 : prototype.spans.back().line;
    if (!in_.accept("|") && at_digit()) {
      line = in_.bounded();
      draft.has_positions = true;
    }

    const Opcode opcode = mnemonic();
    Span place = in_.location().span;
    const auto& kinds = describe(opcode).operands;
    prototype.code.push_back({opcode, operand(kinds[0]), operand(kinds[1]), operand(kinds[2])});
    place.end = in_.location().span.end;
    prototype.spans.push_back({0, 0, line});
    draft.places.push_back(place);
    assert(draft.numbers.empty() || draft.numbers.back() <= number);
    draft.numbers.push_back(number);
  }

  Opcode mnemonic() {
    const std::string_view word = in_.word("an instruction");
    for (std::size_t index = 0; index < opcode_descriptions.size(); ++index) {
      if (opcode_descriptions[index].name == word) return static_cast<Opcode>(index);
    }
    NearestName nearest(word);
    for (const OpcodeDescription& description : opcode_descriptions)
      nearest.consider(description.name);
    Diagnostic diagnostic{.kind = DiagnosticKind::damaged_stream,
                          .message = formatted("unknown instruction {}", quoted_string(word)),
                          .location = in_.location()};
    nearest.suggest(diagnostic);
    throw DiagnosticError(std::move(diagnostic));
  }

  std::int32_t operand(OperandKind kind) {
    switch (kind) {
      case OperandKind::unused: return 0;
      case OperandKind::value:
        if (in_.peek() != 'r') return current_->constants.add(constant("a register or a constant"));
        [[fallthrough]];
      case OperandKind::output:
      case OperandKind::input:
      case OperandKind::window: return prefixed('r', "a register, such as `r0`");
      case OperandKind::constant: return current_->constants.add(constant("a constant"));
      case OperandKind::upvalue: return prefixed('u', "an upvalue, such as `u0`");
      case OperandKind::count:
        if (in_.accept("all")) return all_values;
        [[fallthrough]];
      case OperandKind::number: return in_.bounded(largest_operand);
      case OperandKind::function:
      case OperandKind::forward:
      case OperandKind::backward: break;
    }
    current_->references.push_back({current_->prototype.code.size(),
                                    name(kind == OperandKind::function ? "a function" : "a label"),
                                    in_.location().span});
    return 0;
  }

  Constant constant(std::string_view what) {
    if (at_quote()) return strings_.add(in_.quoted());
    if (in_.accept("nil")) return std::monostate();
    if (in_.accept("true")) return true;
    if (in_.accept("false")) return false;
    const auto number = parse_exact_numeral(in_.peek_word());
    if (!number) in_.fail_expected(what);
    in_.word();
    return std::visit([](auto value) { return Constant(value); }, *number);
  }

  // .local NAME FIRST-END
  void local() {
    std::string variable = name("a name");
    const auto [first, end] = range();
    current_->prototype.locals.push_back(
        {std::move(variable), current_->offset_of(first), current_->offset_of(end)});
  }

  // .at OFFSET BEGIN-END { OPERAND KIND [NAME] BEGIN-END[@LINE] }
  void position() {
    Draft& draft = *current_;
    const std::uint32_t number = in_.bounded();
    const std::uint32_t offset = draft.offset_of(number);
    // The instruction has been deleted.
    if (offset == draft.numbers.size() || draft.numbers[offset] != number) return in_.skip_line();

    Span& span = draft.prototype.spans[offset];
    std::tie(span.begin, span.end) = range();
    draft.has_positions |= span.end != 0;
    while (!in_.at_line_end()) {
      OperandOrigin& origin = draft.prototype.origins.emplace_back();
      origin.offset = offset;
      origin.operand = in_.bounded(max_registers);
      const auto* kind =
          std::find(origin_kind_names.begin(), origin_kind_names.end(), in_.peek_word());
      if (kind == origin_kind_names.end()) in_.fail_expected("a kind of origin, such as `local`");
      in_.word();
      origin.kind = static_cast<OriginKind>(kind - origin_kind_names.begin());
      if (origin.kind != OriginKind::none) origin.name = strings_.add(name("a name"));
      std::tie(origin.span.begin, origin.span.end) = range();
      origin.span.line = in_.accept_prefix('@') ? in_.bounded() : span.line;
    }
  }

  void resolve(Draft& draft, const Reference& reference) {
    Instruction& instruction = draft.prototype.code[reference.offset];
    if (instruction.opcode == Opcode::closure) {
      const Draft& child = function_named(reference.name, reference.span);
      if (child.parent != &draft) {
        in_.fail_at(reference.span, "that function is not directly inside this one",
                    "name its enclosing function with `.function in NAME`");
      }
      instruction.b = static_cast<std::int32_t>(child.child_index);
    } else if (const auto label = draft.labels.find(reference.name); label != draft.labels.end()) {
      instruction.c = static_cast<std::int32_t>(label->second);
    } else {
      in_.fail_at(reference.span,
                  formatted("this function has no label {}", quoted_string(reference.name)));
    }
  }

  static std::uint8_t count_registers(const Prototype& prototype) {
    std::int64_t count = prototype.parameter_count;
    for (const Instruction& instruction : prototype.code) {
      count = std::max(count, registers_needed(instruction));
    }
    for (const Prototype& child : prototype.children) {
      for (const Capture& capture : child.captures) {
        if (capture.from_register) count = std::max<std::int64_t>(count, capture.index + 1);
      }
    }
    return std::min<std::int64_t>(count, max_registers);
  }

  void link_drafts() {
    for (Draft& draft : drafts_) {
      if (draft.parent == nullptr) continue;
      draft.depth = draft.parent->depth + 1;
      if (draft.depth > max_function_depth)
        in_.fail_at(draft.heading, "functions are nested too deeply");
      draft.child_index = draft.parent->children.size();
      draft.parent->children.push_back(&draft);
    }
    // A bare main function is what a compiled chunk would be.
    if (Draft& main = drafts_.front(); !main.is_described) {
      main.prototype.has_varargs = true;
      if (main.prototype.captures.empty()) main.prototype.captures.push_back({true, 0, "_ENV"});
    }
  }

  Prototype assemble(Draft& draft) {
    for (const Reference& reference : draft.references) resolve(draft, reference);
    Prototype prototype = std::move(draft.prototype);
    prototype.ordinal = by_ordinal_.size();
    by_ordinal_.push_back(&draft);
    prototype.constants = draft.constants.take();
    for (Draft* child : draft.children) prototype.children.push_back(assemble(*child));
    if (!draft.has_register_count) prototype.register_count = count_registers(prototype);
    if (!draft.has_positions) prototype.spans.clear();
    return prototype;
  }

  StreamScanner& in_;
  StringPool strings_;
  std::deque<Draft> drafts_;
  Draft* current_ = nullptr;
  std::map<std::string, Draft*> by_identifier_;
  std::multimap<std::string, Draft*> by_heading_;
  std::vector<const Draft*> by_ordinal_;
};

}  // namespace

Program read_listing(StreamScanner& scanner, SourcePointer source) {
  return ListingReader(scanner).read(std::move(source));
}

}  // namespace ember
