// Compiles the engine of fmt, which format.h keeps from its callers.
#define FMT_HEADER_ONLY
#include "support/format.h"

#include <fmt/format.h>

namespace ember {

void append_format_arguments(std::string& text, fmt::string_view pattern,
                             fmt::format_args arguments) {
  fmt::memory_buffer buffer;
  fmt::vformat_to(fmt::appender(buffer), pattern, arguments);
  text.append(buffer.data(), buffer.size());
}

}  // namespace ember
