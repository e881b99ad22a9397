// What a YAML scalar means to Kubernetes, which follows YAML 1.1 but has no dates or base 60.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "document/tree.h"

namespace ember::document {

// Gives the node the kind and value of a scalar that has no quotes. False if that is just text.
bool resolve_plain_scalar(std::string_view text, Node& node);

// The bytes of a `!!binary` scalar; nothing if it is not base 64.
std::optional<std::string> decode_binary_scalar(std::string_view text);

}  // namespace ember::document
