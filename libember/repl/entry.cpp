// Parses an entry, and rewrites its tree as repl/entry.h shows.
#include "repl/entry.h"

#include <set>

#include "support/diagnostic.h"
#include "syntax/lexer.h"
#include "syntax/list_builder.h"
#include "syntax/resolver.h"

namespace ember {

using namespace ast;

namespace {

// Puts `return` in front of the tokens rather than the text, so positions stay as they were typed.
class ReturnedTokens final : public TokenSource {
public:
  explicit ReturnedTokens(SourcePointer source) : lexer_(std::move(source), SourceForm::string) {}

  void next(Token& token) override {
    if (started_) return lexer_.next(token);
    started_ = true;
    token = {.kind = TokenKind::return_, .span = {.line = 1}, .text = {}};
  }
  SourcePointer source() const override { return lexer_.source(); }

private:
  Lexer lexer_;
  bool started_ = false;
};

bool came_further(const Diagnostic& one, const Diagnostic& other) {
  if (one.input_ran_out != other.input_ran_out) return one.input_ran_out;
  return one.location.span.begin > other.location.span.begin;
}

class Rewriter {
public:
  explicit Rewriter(ReplEntry& entry) : entry_(entry), chunk_(*entry.tree), lists_(chunk_.arena) {}

  void rewrite(const ReplLocals& earlier) {
    Function* inner = chunk_.main;
    const List<Statement>& statements = inner->body->statements;
    std::vector<Node*> body(statements.nodes, statements.nodes + statements.size());
    Return* result = body.empty() ? nullptr : return_trailing_call(body.back());
    if (entry_.keeps_locals) add_keeper(body);
    inner->body->statements = list<Statement>(body);

    auto* declaration = make<Local>();
    declaration->variables = list<Variable>(outer_variables(earlier));
    chunk_.main = function({declaration, returning({inner})});
    chunk_.main->has_varargs = true;
    if (auto errors = resolve(chunk_); !errors.empty()) throw DiagnosticError(std::move(errors[0]));
    // A tail call would take the entry out of its own traceback.
    if (result != nullptr) result->is_tail_call = false;
  }

private:
  Return* return_trailing_call(Node*& last) {
    if (last->is<CallStatement>()) {
      span_ = last->span;
      last = returning({last->as<CallStatement>().call});
    }
    return last->is<Return>() ? &last->as<Return>() : nullptr;
  }

  void add_keeper(std::vector<Node*>& body) {
    std::size_t after_locals = 0;
    for (std::size_t index = 0; index < body.size(); ++index) {
      if (body[index]->is<LocalFunction>()) {
        declare(*body[index]->as<LocalFunction>().variable);
      } else if (body[index]->is<Local>()) {
        declare(body[index]->as<Local>());
      } else {
        continue;
      }
      after_locals = index + 1;
      span_ = body[index]->span;
    }
    if (entry_.declared.empty()) return;
    std::vector<Node*> names;
    for (const auto& [text, local] : entry_.declared) names.push_back(named<Name>(text));
    auto* keep = make<Assign>();
    keep->targets = list<Expression>({named<Name>(ReplEntry::keeper_name)});
    keep->values = list<Expression>({function({returning(names)})});
    body.insert(body.begin() + static_cast<std::ptrdiff_t>(after_locals), keep);
  }

  void declare(Local& local) {
    for (const Variable& variable : local.variables) declare(variable);
    if (local.variables.back().constant == nullptr) return;
    // A compile-time constant has no upvalue to keep. Only the last of a list can be one.
    local.variables.back().constant = nullptr;
    std::vector<Node*> longer(local.variables.nodes,
                              local.variables.nodes + local.variables.size());
    longer.push_back(named<Variable>("(unused)"));
    local.variables = list<Variable>(longer);
  }

  void declare(const Variable& variable) {
    // Were _ENV kept, no later entry could reach the globals again.
    if (variable.name == "_ENV") return;
    entry_.declared[std::string(variable.name)].constant = variable.attribute != Attribute::none;
  }

  // Only the earlier locals that the entry mentions, since a function has room for few.
  std::vector<Node*> outer_variables(const ReplLocals& earlier) {
    span_ = {};
    std::vector<Node*> variables = {named<Variable>(ReplEntry::keeper_name)};
    std::set<std::string_view> seen;
    Lexer lexer(chunk_.source, entry_.form);
    Token token;
    for (lexer.next(token); token.kind != TokenKind::end_of_input; lexer.next(token)) {
      const auto found = token.kind == TokenKind::name ? earlier.find(token.text) : earlier.end();
      if (found == earlier.end() || !seen.insert(found->first).second) continue;
      auto* variable = named<Variable>(found->first);
      if (found->second.constant) variable->attribute = Attribute::constant;
      variables.push_back(variable);
    }
    return variables;
  }

  template <typename Type>
  Type* make() {
    auto* node = chunk_.arena.make<Type>();
    node->span = span_;
    return node;
  }

  template <typename Type>
  Type* named(std::string_view name) {
    auto* node = make<Type>();
    node->name = chunk_.arena.copy(name);
    return node;
  }

  template <typename Type>
  List<Type> list(const std::vector<Node*>& nodes) {
    const std::size_t mark = lists_.mark();
    for (Node* node : nodes) lists_.add(node);
    return lists_.finish<Type>(mark);
  }

  Return* returning(const std::vector<Node*>& values) {
    auto* node = make<Return>();
    node->values = list<Expression>(values);
    return node;
  }

  Function* function(const std::vector<Node*>& statements) {
    auto* node = make<Function>();
    node->body = make<Block>();
    node->body->end_line = span_.line;
    node->body->statements = list<Statement>(statements);
    return node;
  }

  ReplEntry& entry_;
  Chunk& chunk_;
  ListBuilder lists_;
  Span span_;  // For the nodes that are made next.
};

}  // namespace

ReplEntry parse_entry(const SourcePointer& source) {
  Diagnostic as_expression;
  try {
    ReturnedTokens tokens(source);
    return {.tree = std::make_shared<Chunk>(parse(tokens)), .is_expression = true};
  } catch (DiagnosticError& error) {
    as_expression = std::move(error.diagnostic);
  }
  try {
    return {.tree = std::make_shared<Chunk>(parse(source))};
  } catch (DiagnosticError& error) {
    if (came_further(as_expression, error.diagnostic)) error.diagnostic = std::move(as_expression);
    throw;
  }
}

void link_entry(ReplEntry& entry, const ReplLocals& earlier) { Rewriter(entry).rewrite(earlier); }

}  // namespace ember
