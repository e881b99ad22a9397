// A piece of compiled code as text: source lines, the IR made for each, and the x86-64 for that.
#pragma once

#include <string>

#include "jit/optimizer.h"

namespace ember::tools {

std::string native_listing(const jit::Listing& listing);

}  // namespace ember::tools
