// A document's tree as Lua values. Its nulls are hidden, as json_nulls.h describes.
#pragma once

#include "document/tree.h"
#include "runtime/state.h"

namespace ember {

// Pushes the node's value, and charges for it. Unless `made` is null, each new table is appended to
// it, a parent before its children; it must be reachable.
void push_document(Thread& thread, const document::Tree& tree, const document::Node& node,
                   Table* made = nullptr);

// Sets the global `input`. The text and the tree count against the budget until then.
void set_input(Thread& thread, const document::Input& input);

}  // namespace ember
