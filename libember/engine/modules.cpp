// Looks for modules through a session that runs no script.
#include "engine/modules.h"

#include "stdlib/library.h"
#include "stdlib/module_search.h"

namespace ember {

bool ModuleFinder::is_built_in(std::string_view name) {
  const Environment& environment = session_.environment();
  return name == json_module_name ||
         !environment.loaded->get_named(session_.state(), name).is_nil() ||
         !environment.preload->get_named(session_.state(), name).is_nil();
}

std::optional<std::string> ModuleFinder::find(std::string_view name) {
  State& state = session_.state();
  Thread& thread = session_.thread();
  const Table& package = *session_.environment().package;
  std::optional<std::string> path;
  Completion end = session_.protect([&] {
    const std::size_t slot = thread.size();
    thread.push(package.get_named(state, "searchpath"));
    thread.push(new_string(state, name));
    thread.push(package.get_named(state, "path"));
    thread.call(slot, 1);
    if (const Value found = thread.pop(); found.is_string()) path = found.as_string()->view();
  });
  if (end.diagnostic) throw DiagnosticError(std::move(*end.diagnostic));
  return path;
}

}  // namespace ember
