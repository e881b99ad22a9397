// From a snapshot to the record that the exit handler reads.
#pragma once

#include "jit/backend/register_allocator.h"
#include "jit/exits.h"

namespace ember::jit {

// For the node that the allocator is at, before its inputs are released.
Exit record_exit(const Graph& graph, Ref ref, RegisterAllocator& allocator, CompiledCode& owner);

}  // namespace ember::jit
