// What the readers of all formats share: making nodes, and the rules that hold for every document.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "document/reading.h"
#include "document/tree.h"
#include "support/diagnostic.h"

namespace ember::document {

// Every offset that it takes counts from the start of the section.
class TreeBuilder {
public:
  TreeBuilder(SourcePointer source, Section section, Format format, std::size_t most_bytes);

  std::string_view text() const { return text_; }
  const Tree& tree() const { return tree_; }
  std::size_t depth() const { return open_.size(); }
  std::size_t offset_of(const Node& node) const { return node.begin - section_.begin; }
  // In the whole file. It counts, so it is for messages only.
  std::uint32_t line_of(std::size_t offset) const;

  // A null that is written from `begin` to `end`. The caller may give it another kind.
  Node node(std::size_t begin, std::size_t end) const {
    Node made;
    made.begin = static_cast<std::uint32_t>(section_.begin + begin);
    made.width = static_cast<std::uint16_t>(std::min<std::size_t>(end - begin, UINT16_MAX));
    return made;
  }
  // It copies the bytes unless they are part of the source.
  Node string(std::string_view bytes, std::size_t begin, std::size_t end);

  // Between `open` and `close`, add the children. A node added outside any is a document.
  void open(Kind kind, std::size_t begin);
  void add(const Node& node) { pending_.push_back(node); }
  // Those of the innermost collection, so far.
  std::span<const Node> added() const {
    return std::span(pending_).subspan(open_.back().range.first);
  }
  Node close();
  Tree finish() &&;

  [[noreturn]] void fail(const Node& where, std::string_view message, std::string help = {}) const;
  // These fail unless that many more levels, or bytes, are allowed.
  void check_depth(std::size_t levels, const Node& where) const;
  void check_room(std::size_t bytes, const Node& where) const;

private:
  Location locate(const Node& node) const;
  void refuse_repeated_keys(std::span<const Node> members) const;

  Tree tree_;
  Section section_;
  std::string_view text_;
  Format format_;
  std::size_t most_bytes_;
  std::vector<Node> open_;     // Each one's range starts at its first child in `pending_`.
  std::vector<Node> pending_;  // The finished documents, then the children of open collections.
};

// The libraries for YAML and TOML count characters, where nodes count bytes.
class ByteOffsets {
public:
  explicit ByteOffsets(std::string_view text);

  std::size_t of_character(std::size_t index) const;

private:
  std::size_t size_;
  // For each byte that continues a character, the index of that character.
  std::vector<std::uint32_t> continued_;
};

// Each adds the documents of the builder's text, which is valid UTF-8.
void read_json(TreeBuilder& builder);
void read_yaml(TreeBuilder& builder);
void read_toml(TreeBuilder& builder);

}  // namespace ember::document
