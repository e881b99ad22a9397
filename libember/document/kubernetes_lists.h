// Kubernetes applies each item of a list as if it were a document.
#pragma once

#include "document/tree.h"

namespace ember::document {

// Puts the items of each list among the roots, in the list's place. A list that is more than a
// wrapper stays there too. False if aliases made more than `most_roots`.
bool expand_kubernetes_lists(Tree& tree, std::size_t most_roots);

}  // namespace ember::document
