// Chooses between the binary form, the listing and JSON, and strips what is not wanted.
#include "bytecode/bytecode_stream.h"

#include "bytecode/binary.h"
#include "bytecode/json_form.h"
#include "bytecode/listing.h"
#include "bytecode/verifier.h"

namespace ember {
namespace {

void write_stream(StreamWriter& writer, const SourcePointer& source, const Program& program,
                  const Prototype& main, Annotations annotations = Annotations::left_out) {
  writer.begin(StreamKind::bytecode, source, format_version(main));
  if (writer.is_binary()) {
    write_binary(writer, program, main);
  } else if (writer.form() == StreamForm::json) {
    write_bytecode_json(writer, program, main, annotations);
  } else {
    write_listing(writer, program, main, annotations);
  }
  writer.finish();
}

Prototype stripped_copy(Prototype function, KeepLines keep_lines) {
  strip(function, keep_lines);
  return function;
}

}  // namespace

void write_bytecode(StreamWriter& writer, const Program& program, Annotations annotations) {
  if (writer.strips()) {
    write_stream(writer, program.source, program, stripped_copy(program.main, KeepLines::yes));
  } else {
    write_stream(writer, program.source, program, program.main, annotations);
  }
}

Program read_bytecode(StreamReader& reader) {
  SourcePointer source = reader.begin(StreamKind::bytecode);
  if (!reader.is_binary()) {
    Program program = reader.form() == StreamForm::json
                          ? read_bytecode_json(reader)
                          : read_listing(reader.scanner(), std::move(source));
    reader.finish();
    return program;
  }
  Program program = read_binary(reader, std::move(source));
  reader.finish();
  // No checksum covers the header.
  if (reader.version() > stream_version && reader.version() != format_version(program.main))
    reader.fail("bad header");
  verify(program);
  return program;
}

std::string dump_function(const Program& program, const Prototype& function, bool stripped) {
  std::string bytes;
  StreamWriter writer(bytes, StreamForm::binary);
  const auto source = std::make_shared<Source>(Source{stripped ? "=?" : program.source->name, {}});
  if (stripped) {
    write_stream(writer, source, program, stripped_copy(function, KeepLines::no));
  } else {
    write_stream(writer, source, program, function);
  }
  return bytes;
}

Program load_bytecode(std::string_view bytes, std::string name) {
  StreamReader reader(bytes, std::move(name));
  return read_bytecode(reader);
}

void strip(Prototype& function, KeepLines keep_lines) {
  function.name = function.first_line == 0 && function.ordinal == 0 ? "main" : "?";
  function.locals.clear();
  function.origins.clear();
  if (keep_lines == KeepLines::no) function.spans.clear();
  for (Span& span : function.spans) span.begin = span.end = 0;
  for (Capture& capture : function.captures) capture.name.clear();
  for (Prototype& child : function.children) strip(child, keep_lines);
}

}  // namespace ember
