// Packs nodes in the binary form of the tree, so that writing such a stream only copies them.
#pragma once

#include <optional>
#include <string>

#include "support/stream_writer.h"
#include "syntax/packer.h"

namespace ember {

class BinaryPacker final : public Packer {
public:
  ast::List<ast::Statement> unpack_statements(const ast::PackedNodes& packed,
                                              ast::Chunk& chunk) override;
  ast::List<ast::Item> unpack_items(const ast::PackedNodes& packed, Arena& arena) override;

private:
  std::optional<ast::PackedNodes> encode(std::span<ast::Node* const> nodes,
                                         std::size_t most_bytes) override;

  std::optional<StreamWriter> writer_;  // Made at first use, which most chunks never come to.
  std::string bytes_;
  std::size_t most_bytes_ = 0;
};

}  // namespace ember
