// Stands in for libFuzzer in ordinary builds: hands a target each file of its corpus.
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <set>
#include <vector>

#include "support/descriptor.h"
#include "support/format.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
  DIR* folder = argc == 2 ? opendir(argv[1]) : nullptr;
  if (folder == nullptr) return std::fputs("usage: FUZZER CORPUS_FOLDER\n", stderr), 2;
  std::set<std::string> paths;
  while (const dirent* entry = readdir(folder)) {
    if (entry->d_name[0] != '.') paths.insert(ember::formatted("{}/{}", argv[1], entry->d_name));
  }
  closedir(folder);
  for (const std::string& path : paths) {
    std::puts(path.c_str());
    std::fflush(stdout);
    const int descriptor = open(path.c_str(), O_RDONLY);
    std::string text;
    ember::read_rest(descriptor, text);
    close(descriptor);
    // With no NUL or spare room after it, as libFuzzer would give it.
    const std::vector<std::uint8_t> bytes(text.begin(), text.end());
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
  return paths.empty() ? 1 : 0;
}
