// Builds the chunk that a dump holds. It borrows the function's own nodes, and only reads them.
#include "walker/dump.h"

#include <algorithm>
#include <unordered_set>

#include "syntax/formats/ast_stream.h"
#include "syntax/resolver.h"
#include "walker/outline.h"

namespace ember {

using namespace ast;

namespace {

constexpr std::string_view stripped_mark = "(stripped)";
constexpr std::string_view enclosing_mark = "(enclosing)";

bool has_mark(const Function& function, std::string_view mark) {
  for (const Statement& statement : function.body->statements) {
    if (!statement.is<Label>()) break;
    if (statement.as<Label>().name == mark) return true;
  }
  return false;
}

// The compile-time constants that the function uses and does not declare.
std::vector<const Variable*> outer_constants(const Function& function) {
  std::vector<const Variable*> constants;
  std::unordered_set<const Node*> declared;
  for (std::vector<const Function*> waiting{&function}; !waiting.empty();) {
    const std::vector<OutlineEntry> entries = list_nodes(*waiting.back());
    waiting.pop_back();
    for (const auto& [node, parent, index] : entries) {
      if (node->is<Variable>()) declared.insert(node);
      if (node->is<Function>() && parent != nullptr) waiting.push_back(&node->as<Function>());
    }
    for (const OutlineEntry& entry : entries) {
      const auto* name = entry.node->try_as<Name>();
      if (name != nullptr && name->storage == Storage::constant &&
          declared.insert(name->variable).second) {
        constants.push_back(name->variable);
      }
    }
  }
  return constants;
}

class Builder {
public:
  using Nodes = std::vector<const Node*>;

  explicit Builder(Arena& arena) : arena_(arena) {}

  const Label* mark(std::string_view name) {
    auto* label = arena_.make<Label>();
    label->name = name;
    return label;
  }

  // The function's body, after some more statements.
  Function* with_prelude(const Function& function, Nodes statements) {
    for (const Statement& statement : function.body->statements) statements.push_back(&statement);
    auto* copy = arena_.make<Function>();
    copy->body = arena_.make<Block>();
    *copy->body = *function.body;
    fill(copy->body->statements, statements);
    return copy;
  }

  // One function can declare only so many variables, so there may be several around it.
  const Function* enclose(const Function& function) {
    Nodes declarations;
    for (const Capture& capture : function.captures) {
      declarations.push_back(declaration(capture.name, nullptr));
    }
    for (const Variable* variable : outer_constants(function)) {
      declarations.push_back(declaration(variable->name, variable->constant));
    }
    const Function* inner = &function;
    do {
      Nodes statements{mark(enclosing_mark)};
      while (!declarations.empty() && statements.size() <= max_local_variables) {
        statements.push_back(declarations.back());
        declarations.pop_back();
      }
      auto* result = arena_.make<Return>();
      fill(result->values, {inner});
      statements.push_back(result);
      auto* outer = arena_.make<Function>();
      outer->body = arena_.make<Block>();
      fill(outer->body->statements, statements);
      inner = outer;
    } while (!declarations.empty());
    return inner;
  }

private:
  void fill(NodeList& list, const Nodes& nodes) {
    list.count = nodes.size();
    list.nodes = static_cast<Node**>(arena_.allocate(nodes.size() * sizeof(void*)));
    std::transform(nodes.begin(), nodes.end(), list.nodes,
                   [](const Node* node) { return const_cast<Node*>(node); });
  }

  const Local* declaration(std::string_view name, const Expression* constant) {
    auto* variable = arena_.make<Variable>();
    variable->name = name;
    auto* local = arena_.make<Local>();
    fill(local->variables, {variable});
    if (constant != nullptr) {
      variable->attribute = Attribute::constant;
      fill(local->values, {constant});
    }
    return local;
  }

  Arena& arena_;
};

}  // namespace

std::string dump_tree(const Chunk& chunk, const Function& function, bool strip) {
  Chunk dump;
  dump.source = std::make_shared<Source>(Source{strip ? "=?" : chunk.source->name, {}});
  Builder builder(dump.arena);
  const Function& main = &function == chunk.main ? function : *builder.enclose(function);
  Builder::Nodes prelude;
  if (strip && !has_mark(main, stripped_mark)) prelude.push_back(builder.mark(stripped_mark));
  dump.main = builder.with_prelude(main, prelude);

  std::string bytes;
  StreamWriter writer(bytes, StreamForm::binary, strip);
  write_ast(writer, dump, strip ? KeptPositions::lines_of_functions : KeptPositions::lines);
  return bytes;
}

const Function& dumped_function(const Chunk& chunk) {
  std::size_t ordinal = 0;
  while (ordinal + 1 < chunk.functions.size() &&
         has_mark(*chunk.functions[ordinal], enclosing_mark)) {
    ++ordinal;
  }
  return *chunk.functions[ordinal];
}

bool is_stripped_dump(const Chunk& chunk) { return has_mark(*chunk.main, stripped_mark); }

}  // namespace ember
