// The lines of --trace-jit. Each is written only if that is on.
#pragma once

#include <chrono>

#include "jit/compiled_code.h"

namespace ember::jit {

std::string title_of(const CompiledCode& code);

void trace_compiled(const State& state, const CompiledCode& code,
                    std::chrono::steady_clock::duration time);
void trace_too_large(const State& state, const CompiledCode& code);
void trace_exit(const State& state, const Exit& exit);
// With a key, the reason follows its name.
void trace_discarded(const State& state, const CompiledCode& code, std::string_view reason,
                     const String* key) noexcept;

}  // namespace ember::jit
