// JSON to a tree. The parser gives no positions, so the handler follows along in the text.
#include <cmath>
#include <memory>

#include "document/tree_builder.h"
#include "support/json_parser.h"
#include "support/numeral.h"

namespace ember::document {
namespace {

class JsonReader final : public JsonHandler {
public:
  explicit JsonReader(TreeBuilder& builder) : builder_(builder), text_(builder.text()) {}

  void null() override { builder_.add(token(Kind::null, "null")); }
  void boolean(bool truth) override {
    Node node = token(Kind::boolean, truth ? "true" : "false");
    node.integer = truth ? 1 : 0;
    builder_.add(node);
  }
  void integer(Integer value, std::string_view spelling) override {
    Node node = token(Kind::integer, spelling);
    node.integer = value;
    builder_.add(node);
  }
  bool number(std::string_view spelling) override {
    Node node = token(Kind::floating, spelling);
    node.floating = as_float(*parse_number(spelling));
    builder_.add(node);
    return !std::isinf(node.floating);
  }
  void string(std::string_view bytes) override {
    const std::size_t begin = skip_to_token();
    const bool has_no_escape = bytes.data() == text_.data() + begin + 1;
    offset_ = has_no_escape ? begin + bytes.size() + 2 : json_string_end(text_, begin);
    builder_.add(builder_.string(bytes, begin, offset_));
  }
  bool key(std::string_view bytes) override { return string(bytes), true; }
  void begin_array() override { builder_.open(Kind::array, take_bracket()); }
  void begin_object() override { builder_.open(Kind::object, take_bracket()); }
  void end(std::size_t /*count*/) override {
    take_bracket();
    builder_.add(builder_.close());
  }

private:
  // The parser has just read a token, so one lies ahead.
  std::size_t skip_to_token() {
    while (text_[offset_] <= ' ' || text_[offset_] == ',' || text_[offset_] == ':') ++offset_;
    return offset_;
  }
  std::size_t take_bracket() { return skip_to_token(), offset_++; }
  Node token(Kind kind, std::string_view spelling) {
    const std::size_t begin = skip_to_token();
    offset_ += spelling.size();
    Node node = builder_.node(begin, offset_);
    node.kind = kind;
    return node;
  }

  TreeBuilder& builder_;
  std::string_view text_;
  std::size_t offset_ = 0;  // The end of the last token.
};

}  // namespace

void read_json(TreeBuilder& builder) {
  const std::string_view text = builder.text();
  // The parser would skip it, and the handler would not.
  if (text.starts_with("\xEF\xBB\xBF")) builder.fail(builder.node(0, 3), "two byte order marks");
  const std::size_t scratch_size = json_scratch_size(text);
  const auto scratch =
      scratch_size > 0 ? std::make_unique_for_overwrite<char[]>(scratch_size) : nullptr;
  JsonReader reader(builder);
  if (const auto problem = parse_json(text, scratch.get(), max_json_depth, reader)) {
    builder.fail(builder.node(problem->offset, problem->offset), problem->message);
  }
}

}  // namespace ember::document
