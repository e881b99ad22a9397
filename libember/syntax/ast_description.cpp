// What follows from the description of the nodes: their names, their rules and their synopses.
#include "syntax/ast_description.h"

#include "support/format.h"

namespace ember::ast {
namespace {

// In C++ some of the names have to differ from a keyword.
constexpr std::string_view public_name(std::string_view name) {
  if (name == "floating") return "float";
  return name.ends_with('_') ? name.substr(0, name.size() - 1) : name;
}

constexpr std::array kind_names = {
#define X(Type, name) public_name(#name),
    EMBER_NODES(X)
#undef X
};

bool has_attribute(const List<Variable>& variables) {
  for (const Variable& variable : variables) {
    if (variable.attribute != Attribute::none) return true;
  }
  return false;
}

bool is_dotted_name(const Expression& target) {
  const auto* path = target.try_as<Suffixed>();
  if (path == nullptr) return target.is<Name>();
  for (const Suffix& suffix : path->suffixes) {
    if (!suffix.is<Field>()) return false;
  }
  return path->first->is<Name>();
}

bool misplaces_attribute(const Node& node) {
  switch (node.kind) {
    case Kind::function: return has_attribute(node.as<Function>().parameters);
    case Kind::generic_for: return has_attribute(node.as<GenericFor>().variables);
    case Kind::numeric_for: return node.as<NumericFor>().variable->attribute != Attribute::none;
    case Kind::local_function:
      return node.as<LocalFunction>().variable->attribute != Attribute::none;
    default: return false;
  }
}

class SynopsisWriter {
public:
  explicit SynopsisWriter(Synopsis& synopsis) : synopsis_(synopsis) {}

  void value(std::string_view member, Integer) { word(member, "INTEGER"); }
  void value(std::string_view member, double) { word(member, "NUMBER"); }
  void value(std::string_view member, std::string_view) { word(member, "\"TEXT\""); }
  void name(std::string_view member, std::string_view) { word(member, "NAME"); }
  void flag(std::string_view member, bool) { word(member, formatted("[{}]", member)); }
  void line(std::string_view member, std::uint32_t) { list(synopsis_.json_members, member); }
  void position(std::string_view member, Span) { list(synopsis_.json_members, member); }

  void choice(std::string_view member, auto choice) {
    std::string words;
    for (const std::string_view each : words_of(choice)) {
      if (!words.empty()) words += ' ';
      words += each;
    }
    word(member, word_of(choice).empty() ? formatted("[{}]", words) : formatted("({})", words));
  }

  template <typename T>
  void child(const Role& role, const T*) {
    const std::string text = place(role, category_name<T>());
    list(synopsis_.children, role.minimum == 0 ? formatted("[{}]", text) : text);
  }
  template <typename T>
  void children(const Role& role, const List<T>&) {
    const std::string text = place(role, category_name<T>());
    for (std::size_t count = 1; count < role.minimum; ++count) list(synopsis_.children, text);
    list(synopsis_.children,
         role.minimum == 0 ? formatted("[{}...]", text) : formatted("{}...", text));
  }

private:
  static void list(std::string& text, std::string_view entry) {
    if (!text.empty()) text += ", ";
    text += entry;
  }
  void word(std::string_view member, std::string_view text) {
    append_formatted(synopsis_.line, " {}", text);
    list(synopsis_.json_members, member);
  }
  std::string place(const Role& role, std::string_view category) {
    list(synopsis_.json_members, role.name);
    return formatted("{}{}{}", role.label, role.label.empty() ? "" : " ", category);
  }

  Synopsis& synopsis_;
};

}  // namespace

std::string_view kind_name(Kind kind) { return kind_names[static_cast<std::size_t>(kind)]; }

std::optional<Kind> kind_named(std::string_view name) {
  for (std::size_t index = 0; index < kind_count; ++index) {
    if (kind_names[index] == name) return static_cast<Kind>(index);
  }
  return std::nullopt;
}

Node* make_node(Arena& arena, Kind kind) {
  switch (kind) {
#define X(Type, name) \
  case Kind::name: return arena.make<Type>();
    EMBER_NODES(X)
#undef X
  }
  return nullptr;
}

std::string_view flaw_of(const Node& node) {
  static_assert(max_syntax_levels == 200);
  switch (node.kind) {
    case Kind::concat:
      return node.as<Concat>().operands.size() > max_syntax_levels
                 ? "a `concat` has at most 200 operands"
                 : "";
    case Kind::assign:
      for (const Expression& target : node.as<Assign>().targets) {
        if (!is_assignable(target)) return "a target must be a name, or end in a field or an index";
      }
      return "";
    case Kind::call_statement:
      return is_call(*node.as<CallStatement>().call) ? "" : "a `call_statement` must end in a call";
    case Kind::function_statement:
      return is_dotted_name(*node.as<FunctionStatement>().target)
                 ? ""
                 : "the target of a `function_statement` must be a name, with or without fields";
    default:
      return misplaces_attribute(node) ? "only the variables of a `local` can have attributes" : "";
  }
}

Synopsis synopsis_of(Kind kind) {
  Synopsis synopsis{std::string(kind_name(kind)), {}, {}};
  Arena arena;
  SynopsisWriter writer(synopsis);
  describe(*make_node(arena, kind), writer);
  return synopsis;
}

}  // namespace ember::ast
