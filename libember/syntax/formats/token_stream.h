// Token streams, in text, binary and JSON. share/doc/formats-tokens.md describes them.
#pragma once

#include <memory>
#include <string_view>

#include "support/source.h"
#include "support/stream_reader.h"
#include "support/stream_writer.h"
#include "syntax/token.h"

namespace ember {

// Writes the tokens of a source file. If they cannot all be made, throws the error that `parse`
// would, since a bad token is often only the echo of an earlier mistake: `// don't`.
void lex(StreamWriter& writer, const SourcePointer& source);

void write_tokens(StreamWriter& writer, TokenSource& tokens);

// Reads the header at once, and each token on demand. The reader must outlive the result.
std::unique_ptr<TokenSource> read_tokens(StreamReader& reader);

// The word that begins the token's line: "name", "keyword", "symbol", "integer", ...
std::string_view token_category(TokenKind kind);

}  // namespace ember
