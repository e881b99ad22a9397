// Keeps a large tree small. Nodes take ten times the memory of their source, and bytes about as
// much as it. So once a tree is large, whatever builds it packs each function's body, and each long
// run of data in a constructor, into bytes, and reuses the nodes' memory.
//
// The resolver unpacks one function at a time, and has it compiled before it drops the nodes again.
// Only it, the compiler and the writer of the binary form can take such a tree.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "syntax/ast.h"
#include "syntax/list_builder.h"

namespace ember {

namespace ast {

// A run of statements, or of items.
struct PackedNodes {
  std::string_view bytes;
  std::uint32_t count = 0;
  std::uint32_t keyed_count = 0;  // Of items.
  // Each position is kept as its difference from the one before.
  Span position_before;
  Span last_position;
};

}  // namespace ast

class Packer {
public:
  virtual ~Packer() = default;

  // For what builds the tree. It has just finished the body, for which it allocated all that came
  // after `start`. Gives the body to use in its place. `as_read` is for a builder that has the
  // bytes.
  ast::Block* finish_body(Arena& arena, const Arena::Mark& start, ast::Block* body,
                          const ast::PackedNodes* as_read = nullptr);

  // The same for the items of one constructor.
  class Items {
  public:
    // The packer may be null.
    Items(Packer* packer, Arena& arena, ListBuilder& lists)
        : packer_(packer),
          arena_(arena),
          lists_(lists),
          list_start_(lists.mark()),
          first_(list_start_),
          start_(arena.mark()) {}

    void add(ast::Item* item) {
      lists_.add(item);
      if (packer_ != nullptr) consider(*item);
    }
    ast::List<ast::Item> finish() {
      if (packer_ != nullptr) pack_rest_of_run();
      return lists_.finish<ast::Item>(list_start_);
    }

  private:
    void consider(ast::Item& item);
    void pack_rest_of_run();
    void pack();
    void start_again();

    Packer* packer_;
    Arena& arena_;
    ListBuilder& lists_;
    std::size_t list_start_;
    // The latest items, which are all data and not yet packed.
    std::size_t first_;
    Arena::Mark start_;
    std::size_t size_ = 0;
    bool is_in_long_run_ = false;
  };

  virtual ast::List<ast::Statement> unpack_statements(const ast::PackedNodes& packed,
                                                      ast::Chunk& chunk) = 0;
  virtual ast::List<ast::Item> unpack_items(const ast::PackedNodes& packed, Arena& arena) = 0;

  // A tree is left alone until it has taken this many bytes.
  std::size_t large_tree = std::size_t{1} << 20;
  // Is shown each function whose body is packed, while it is unpacked and resolved, if there has
  // been no error. The main function has depth 1.
  std::function<void(const ast::Chunk& chunk, const ast::Function& function, int depth)>
      on_resolved;

protected:
  // The bytes are good until the next call. Nothing if there would be more than `most_bytes`.
  virtual std::optional<ast::PackedNodes> encode(std::span<ast::Node* const> nodes,
                                                 std::size_t most_bytes) = 0;

private:
  const ast::PackedNodes* keep(Arena& arena, const Arena::Mark& start, ast::PackedNodes packed);
};

}  // namespace ember
