// Reads the indented text form of a tree. The lines that are indented under a node are its
// children, and fill its places in the order of the description.
#include <utility>

#include "support/suggest.h"
#include "syntax/ast_description.h"
#include "syntax/formats/ast_forms.h"
#include "syntax/formats/positions.h"
#include "syntax/formats/text_values.h"
#include "syntax/list_builder.h"

namespace ember {

using namespace ast;

namespace {

std::string shape_of(Kind kind) {
  const Synopsis synopsis = synopsis_of(kind);
  return synopsis.children.empty()
             ? formatted("`{}` has no children", synopsis.line)
             : formatted("the children of `{}` are: {}", kind_name(kind), synopsis.children);
}

class TextReader {
public:
  TextReader(StreamReader& reader, Chunk& chunk)
      : scanner_(reader.scanner()),
        positions_(reader, chunk.source),
        arena_(chunk.arena),
        lists_(arena_) {
    chunk.source = positions_.source();
  }

  // The outermost `block` line may be left out.
  Block* read_root() {
    next_line();
    const bool has_block_line = next_ && next_->kind == Kind::block && next_->label.empty();
    if (!has_block_line) depth_ = 1;
    Block* root = has_block_line ? &read_node({}).as<Block>() : arena_.make<Block>();
    if (!has_block_line) {
      const std::size_t mark = lists_.mark();
      while (next_ && next_->label.empty() && is_a<Statement>(next_->kind)) {
        Node& statement = read_node(root->span);
        root->span.line = root->end_line = statement.span.line;
        lists_.add(&statement);
      }
      root->statements = lists_.finish<Statement>(mark);
    }
    if (next_) {
      scanner_.fail_at(next_->written, formatted("`{}` cannot stand here", kind_name(next_->kind)),
                       "a tree is a list of statements, or one `block` with them under it");
    }
    return root;
  }

private:
  // The start of a line that has yet to be placed.
  struct Heading {
    std::size_t indentation;
    std::string_view label;
    Kind kind;
    Span written;
  };

  struct ValueReader : IgnoringVisitor {
    void value(std::string_view, Integer& value) { value = read_integer(scanner); }
    void value(std::string_view, double& value) { value = read_float(scanner); }
    void value(std::string_view, std::string_view& value) { value = arena.copy(scanner.quoted()); }
    void name(std::string_view, std::string_view& name) { name = arena.copy(read_name(scanner)); }
    void flag(std::string_view member, bool& flag) { flag = scanner.accept(member); }
    template <typename Choice>
    void choice(std::string_view member, Choice& choice) {
      const std::string_view word = scanner.peek() == '@' ? "" : scanner.peek_word();
      const std::optional<Choice> named = choice_named<Choice>(word);
      if (!named) scanner.fail_expected(formatted("an {}", member));
      if (!word.empty()) scanner.word();
      choice = *named;
    }

    StreamScanner& scanner;
    Arena& arena;
  };

  struct PositionReader : IgnoringVisitor {
    void line(std::string_view member, std::uint32_t& line) {
      line = reader.scanner_.accept(member) ? reader.scanner_.bounded(max_position) : own.line;
    }
    void position(std::string_view, Span& span) { span = reader.positions_.read(own, own); }

    TextReader& reader;
    Span own;
  };

  struct ChildReader : IgnoringVisitor {
    template <typename T>
    void child(const Role& role, T*& node) {
      if (comes<T>(role)) node = static_cast<T*>(&reader.read_node(span));
      if (node == nullptr && role.minimum > 0) missing(role, category_name<T>());
    }
    template <typename T>
    void children(const Role& role, List<T>& list) {
      const std::size_t mark = reader.lists_.mark();
      while (comes<T>(role)) reader.lists_.add(&reader.read_node(span));
      list = reader.lists_.finish<T>(mark);
      if (list.size() < role.minimum) missing(role, category_name<T>());
    }

    bool has_more() const { return reader.next_ && reader.next_->indentation > own.indentation; }
    template <typename T>
    bool comes(const Role& role) const {
      return has_more() && reader.next_->label == role.label && is_a<T>(reader.next_->kind);
    }
    [[noreturn, gnu::noinline]] void missing(const Role& role, std::string_view category) const {
      const std::string wanted =
          formatted("{}{}{}", role.label, role.label.empty() ? "" : " ", category);
      if (has_more()) fail(*reader.next_, formatted("expected {} here", wanted));
      fail(own, formatted("`{}` lacks a child: {}", kind_name(own.kind), wanted));
    }
    [[noreturn, gnu::noinline]] void surplus() const {
      fail(*reader.next_, formatted("`{}` cannot stand here, under `{}`",
                                    kind_name(reader.next_->kind), kind_name(own.kind)));
    }
    [[noreturn, gnu::noinline]] void fail(const Heading& where, std::string_view message) const {
      reader.scanner_.fail_at(where.written, std::string(message), shape_of(own.kind));
    }

    TextReader& reader;
    Heading own;
    Span span;
  };

  Node& read_node(Span inherited) {
    ChildReader children{{}, *this, *next_, {}};
    if (++depth_ > max_tree_depth) children.fail(children.own, tree_too_deep);
    const std::optional<BinaryOperator> op = take_operator();
    Node& node = read_rest_of_line(inherited);
    children.span = node.span;
    op ? read_operands(node.as<Binary>(), *op, children) : describe(node, children);
    if (children.has_more()) children.surplus();
    if (const std::string_view flaw = flaw_of(node); !flaw.empty())
      children.fail(children.own, flaw);
    --depth_;
    return node;
  }

  // People write `binary +` with its operands under it, as textbooks draw it.
  [[gnu::noinline]] std::optional<BinaryOperator> take_operator() {
    if (next_->kind != Kind::binary || scanner_.at_line_end() || scanner_.peek() == '@') return {};
    const std::string_view word = scanner_.word();
    if (const auto op = choice_named<BinaryOperator>(word)) return op;
    const std::string_view kind = word == ".." ? "concat" : word;
    scanner_.fail(
        "`binary` has no such operator",
        kind == "concat" || kind == "and" || kind == "or"
            ? formatted("write `{}` in place of `binary {}`", kind, word)
            : formatted("the operators are those of `{}`", synopsis_of(Kind::operation).line));
  }

  [[gnu::noinline]] void read_operands(Binary& chain, BinaryOperator op, ChildReader& children) {
    const std::size_t mark = lists_.mark();
    if (children.comes<Expression>({}))
      chain.first = static_cast<Expression*>(&read_node(chain.span));
    // Each operand after the first gains a level.
    if (++depth_ > max_tree_depth) children.fail(children.own, tree_too_deep);
    while (children.comes<Expression>({})) {
      auto* operation = arena_.make<Operation>();
      operation->span = chain.span;
      operation->op = op;
      operation->operand = static_cast<Expression*>(&read_node(chain.span));
      lists_.add(operation);
    }
    --depth_;
    chain.operations = lists_.finish<Operation>(mark);
    if (!chain.operations.empty() && !children.has_more()) return;
    scanner_.fail_at(children.has_more() ? next_->written : children.own.written,
                     formatted("`binary {}` takes two or more expressions", word_of(op)),
                     "put the left and the right operand under it");
  }

  // Kept out of `read_node`, whose frame is on the stack once for each level of the tree.
  [[gnu::noinline]] Node& read_rest_of_line(Span inherited) {
    Node& node = *make_node(arena_, next_->kind);
    ValueReader values{{}, scanner_, arena_};
    describe(node, values);
    Span written = next_->written;
    written.end = scanner_.location().span.end;
    node.span = positions_.read(written, inherited);
    PositionReader positions{{}, *this, node.span};
    describe(node, positions);
    next_line();
    return node;
  }

  void next_line() {
    next_.reset();
    if (!scanner_.next_line()) return;
    std::string_view word = scanner_.word();
    std::string_view label;
    if (word.ends_with(':')) label = std::exchange(word, scanner_.word("a kind of node"));
    const std::optional<Kind> kind = kind_named(word);
    if (!kind) fail_unknown_kind(word);
    next_ = {scanner_.indentation(), label, *kind, scanner_.location().span};
  }

  [[noreturn]] void fail_unknown_kind(std::string_view word) const {
    NearestName nearest(word);
    for (std::size_t kind = 0; kind < kind_count; ++kind) {
      nearest.consider(kind_name(static_cast<Kind>(kind)));
    }
    scanner_.fail("unknown kind of node",
                  nearest.best().empty() ? "" : formatted("did you mean `{}`?", nearest.best()));
  }

  StreamScanner& scanner_;
  TextPositions positions_;
  Arena& arena_;
  ListBuilder lists_;
  std::optional<Heading> next_;
  int depth_ = 0;
};

}  // namespace

Block* read_ast_text(StreamReader& reader, Chunk& chunk) {
  return TextReader(reader, chunk).read_root();
}

}  // namespace ember
