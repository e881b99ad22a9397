// How the text forms of tokens and trees spell names and numbers.
#pragma once

#include <string>
#include <string_view>

#include "support/arithmetic.h"
#include "support/stream_scanner.h"

namespace ember {

// A name is any bytes but none, so other languages can have names that Lua's source cannot. It is
// quoted unless it is made of letters, digits and underscores.
void append_name(std::string& line, std::string_view name);
std::string read_name(StreamScanner& scanner);

void append_number(std::string& line, Number number);
Integer read_integer(StreamScanner& scanner);
double read_float(StreamScanner& scanner);

}  // namespace ember
