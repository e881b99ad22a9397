// A bundle is framed as a binary stream, for the checksums. Its offset and a signature follow, so
// that it can be found from the end of the file.
#include "link/bundle.h"

#include <unistd.h>

#include <array>

#include "support/descriptor.h"
#include "support/stream_reader.h"
#include "support/stream_writer.h"

namespace ember::tools {
namespace {

struct Trailer {
  std::uint64_t offset = 0;
  std::array<char, 8> signature = {'E', 'm', 'b', 'u', 'n', 'd', 'l', 'e'};
};

}  // namespace

void append_bundle(std::string& executable, const Bundle& bundle) {
  const Trailer trailer{executable.size()};
  StreamWriter writer(executable, StreamForm::binary);
  writer.begin(StreamKind::bytecode, std::make_shared<Source>());
  writer.varint(bundle.flags.size());
  for (const std::string& word : bundle.flags) writer.string(word);
  writer.string(bundle.main);
  writer.varint(bundle.modules.size());
  for (const auto& [name, bytecode] : bundle.modules) {
    writer.string(name);
    writer.string(bytecode);
  }
  writer.finish();
  executable.append(reinterpret_cast<const char*>(&trailer), sizeof trailer);
}

std::optional<Bundle> read_bundle(int descriptor) {
  Trailer trailer{.signature = {}};
  const off_t end = lseek(descriptor, -off_t{sizeof trailer}, SEEK_END);
  read_some(descriptor, reinterpret_cast<char*>(&trailer), sizeof trailer);
  if (trailer.signature != Trailer().signature) return std::nullopt;
  if (trailer.offset >= static_cast<std::uint64_t>(end)) return std::nullopt;

  std::string bytes;
  lseek(descriptor, static_cast<off_t>(trailer.offset), SEEK_SET);
  read_rest(descriptor, bytes);
  StreamReader reader(std::string_view(bytes).substr(0, end - trailer.offset), "=executable");
  reader.begin(StreamKind::bytecode);
  Bundle bundle;
  for (auto left = reader.varint(); left > 0; --left) bundle.flags.emplace_back(reader.string());
  bundle.main = reader.string();
  for (auto left = reader.varint(); left > 0; --left) {
    std::string& bytecode = bundle.modules[std::string(reader.string())];
    bytecode = reader.string();
  }
  reader.finish();
  return bundle;
}

}  // namespace ember::tools
