// A member is shown at its key, and a key that is absent at the table that lacks it.
#include "policy/given_tables.h"

#include <algorithm>

#include "stdlib/document_tables.h"
#include "support/characters.h"
#include "support/format.h"
#include "support/text.h"

namespace ember::policy {
namespace {

using document::Kind;
using document::Node;

constexpr std::size_t longest_path = 1000;

// From a table to one of its children.
struct Step {
  const Node* key;  // Null for an item.
  const Node* value;
  std::size_t index;
};

Place place_at(const Document& document, const Node* key, const Node& value) {
  const document::Tree& tree = *document.tree;
  if (key == nullptr && value.kind == Kind::object && value.range.count > 0) {
    // A YAML mapping may have no bracket, and then starts with its first key.
    const std::span<const Node> members = tree.children(value);
    if (members[0].begin == value.begin) return place_at(document, &members[0], members[1]);
  }
  const Node& first = key != nullptr ? *key : value;
  std::uint32_t end = first.begin + std::max<std::uint32_t>(first.width, 1);
  // The carets go on under a scalar that follows its key.
  constexpr std::uint32_t widest_gap = 40;
  if (!value.is_collection() && value.begin >= end && value.begin - end <= widest_gap &&
      std::string_view(*tree.source->text).substr(end, value.begin - end).find_first_of("\r\n") ==
          std::string_view::npos) {
    end = value.begin + value.width;
  }
  return document.file->place_at(first.begin, end);
}

// As `ember.policy` and Lua would reach it.
std::string path_of(const document::Tree& tree, const std::vector<Step>& steps) {
  std::string path;
  for (const Step& step : steps) {
    if (path.size() > longest_path) return path + "...";
    if (step.key == nullptr) {
      append_formatted(path, "[{}]", step.index + 1);
      continue;
    }
    const std::string_view key = tree.text(*step.key).substr(0, longest_path);
    const auto is_plain = [](char byte) { return characters::continues_name(byte) || byte == '-'; };
    if (!key.empty() && std::ranges::all_of(key, is_plain)) {
      path.append(path.empty() ? "" : ".").append(key);
    } else {
      append_formatted(path, "[{}]", quoted_string(key));
    }
  }
  return path;
}

}  // namespace

class GivenTables::Walk {
public:
  Walk(GivenTables& given, std::vector<Finding>& findings) : given_(given), findings_(findings) {}

  void visit(const Document& document) {
    document_ = &document;
    if (document.root.is_collection()) visit(document.root);
  }

private:
  void visit(const Node& node) {
    if (given_.targets_.empty()) return;
    const Value table = given_.tables_->get_item(++tables_seen_);
    if (!table.is_table()) return;  // A budget ran out before it was made.
    if (const auto entry = given_.targets_.extract(table.as_table())) place(node, entry.mapped());
    for (std::size_t index = 0; index < size_of(node); ++index) {
      const Step step = step_to(node, index);
      if (!step.value->is_collection()) continue;
      steps_.push_back(step);
      visit(*step.value);
      steps_.pop_back();
    }
  }

  static std::size_t size_of(const Node& node) {
    return node.kind == Kind::array ? node.range.count : node.range.count / 2;
  }

  Step step_to(const Node& node, std::size_t index) const {
    const std::span<const Node> children = document_->tree->children(node);
    if (node.kind == Kind::array) return {nullptr, &children[index], index};
    return {&children[2 * index], &children[2 * index + 1], index};
  }

  void place(const Node& node, const std::vector<Target>& targets) {
    const document::Tree& tree = *document_->tree;
    std::unordered_map<std::string_view, std::size_t> members;
    for (std::size_t index = 0; node.kind == Kind::object && index < size_of(node); ++index) {
      members.emplace(tree.text(*step_to(node, index).key), index);
    }
    for (const Target& target : targets) {
      std::size_t index = SIZE_MAX;
      if (const auto* name = std::get_if<std::string>(&target.key)) {
        if (const auto member = members.find(*name); member != members.end())
          index = member->second;
      } else if (const auto* number = std::get_if<Integer>(&target.key)) {
        if (node.kind == Kind::array) index = static_cast<std::size_t>(*number) - 1;
      }
      const bool is_present = index < size_of(node);
      if (is_present) steps_.push_back(step_to(node, index));
      Finding& finding = findings_[target.finding];
      finding.place = steps_.empty()
                          ? start_of(*document_)
                          : place_at(*document_, steps_.back().key, *steps_.back().value);
      finding.path = path_of(tree, steps_);
      if (is_present) steps_.pop_back();
    }
  }

  GivenTables& given_;
  std::vector<Finding>& findings_;
  const Document* document_ = nullptr;
  Integer tables_seen_ = 0;
  std::vector<Step> steps_;  // From the document's root to the node that is being visited.
};

void GivenTables::push(Thread& thread, const Document& document) {
  State& state = thread.state;
  if (tables_ == nullptr) {
    constexpr std::size_t usual_count = 32;
    tables_ = new_table(state, usual_count);
    state.registry->set_named(state, "given tables", tables_);
  }
  documents_.push_back(&document);
  push_document(thread, *document.tree, document.root, tables_);
}

void GivenTables::point(State& state, std::size_t finding, const Value& table, const Value& key) {
  if (!table.is_table()) return;
  // A table knows its own place, even in a list that the policy has sorted or made itself.
  if (const Value child = table.as_table()->get(state, key); child.is_table()) {
    return targets_[child.as_table()].push_back({finding, {}});
  }
  Target target{finding, {}};
  if (key.is_integer()) target.key = key.as_integer();
  if (key.is_string()) target.key = std::string(excerpt_of(key.as_string()->view()));
  targets_[table.as_table()].push_back(std::move(target));
}

void GivenTables::place(std::vector<Finding>& findings) {
  Walk walk(*this, findings);
  for (const Document* document : documents_) walk.visit(*document);
}

Place start_of(const Document& document) { return place_at(document, nullptr, document.root); }

}  // namespace ember::policy
