// The sets of globals that `std` can name. Ember's own come from analysis/library.cpp, and each of
// the others is written as its difference from another.
#include <algorithm>
#include <array>

#include "analysis/checks/settings.h"
#include "analysis/library.h"

namespace ember::analysis {
namespace {

struct Recipe {
  std::string_view name;
  // `@set` adds a set and `-path` removes a path. A path that ends in `*` has any field, and one
  // that ends in `=` can be written too.
  std::string_view words;
};

constexpr std::array recipes = {
    Recipe{"none", ""},
    Recipe{"ember",
           "@standard _G= _ENV= arg* _VERSION* io.stdin* io.stdout* io.stderr* "
           "package.config* package.cpath= package.loaded= package.path= package.preload= "
           "package.searchers= utf8.charpattern*"},
    Recipe{"lua54c", "@ember"},
    Recipe{"lua54",
           "@ember -math.atan2 -math.cosh -math.frexp -math.ldexp -math.log10 -math.pow -math.sinh "
           "-math.tanh"},
    Recipe{"lua53", "@lua54 -warn -coroutine.close -debug.setcstacklimit"},
    Recipe{"lua53c", "@lua54c -warn -coroutine.close -debug.setcstacklimit bit32*"},
    Recipe{"lua52",
           "@lua53c -utf8 -coroutine.isyieldable -math.log10 -math.maxinteger "
           "-math.mininteger -math.tointeger -math.type -math.ult -string.pack "
           "-string.packsize -string.unpack -table.move"},
    Recipe{"lua52c",
           "@lua52 loadstring math.log10 module package.loaders= package.seeall "
           "table.maxn unpack"},
    Recipe{"lua51",
           "@lua52c -_ENV -bit32 -rawlen -debug.getuservalue -debug.setuservalue "
           "-debug.upvalueid -debug.upvaluejoin -package.searchers -package.searchpath "
           "-table.pack -table.unpack getfenv setfenv newproxy debug.getfenv debug.setfenv"},
    Recipe{"lua51c",
           "@lua51 gcinfo math.mod string.gfind table.foreach table.foreachi table.getn "
           "table.setn"},
    Recipe{"luajit",
           "@lua51c -table.setn bit* jit* coroutine.isyieldable debug.upvalueid "
           "debug.upvaluejoin package.searchpath table.clear table.move table.new"},
    Recipe{"min",
           "@lua53 -_ENV -utf8 -rawlen -coroutine.isyieldable -debug.getuservalue "
           "-debug.setuservalue -debug.upvalueid -debug.upvaluejoin -math.maxinteger "
           "-math.mininteger -math.tointeger -math.type -math.ult -package.searchers "
           "-package.searchpath -string.pack -string.packsize -string.unpack -table.move "
           "-table.pack -table.unpack"},
    Recipe{"max", "@lua51c @lua52c @lua54c @luajit"},
    Recipe{"ngx_lua", "@luajit ngx= ndk* table.clone table.isarray table.isempty table.nkeys"},
    Recipe{"love", "love="},
    Recipe{"sile", "SILE= SU* luautf8* pl* fluent* SYSTEM_SILE_PATH* SHARED_LIB_EXT*"},
    Recipe{"busted",
           "after_each* assert* before_each* context* describe* expose* "
           "finally* insulate* it* lazy_setup* lazy_teardown* match* mock* "
           "pending* randomize* setup* spec* spy* strict_setup* strict_teardown* stub* "
           "teardown* test*"},
    Recipe{"rockspec",
           "build= build_dependencies= dependencies= deploy= description= "
           "external_dependencies= hooks= package= rockspec_format= source= "
           "supported_platforms= test= test_dependencies= version="},
};

void add_definitions(GlobalSet& set, const Document& library, bool are_open) {
  for (const auto& [name, global] : library.symbols().globals) {
    set.add(name, {are_open && function_of(*global) == nullptr, are_open});
    for (const Symbol* field = global->first_field; field != nullptr; field = field->next_field) {
      set.add(std::string(name).append(".").append(field->name), {});
    }
  }
}

const GlobalSet* make_standard(std::string_view name, Standards& made) {
  if (const auto found = made.find(name); found != made.end()) return &found->second;
  GlobalSet set;
  const auto* recipe = std::ranges::find(recipes, name, &Recipe::name);
  if (name == "standard") {
    add_definitions(set, standard_library(), false);
  } else if (name == "policy" || name == "policy_test") {
    add_definitions(set, name == "policy" ? policy_globals() : policy_test_globals(), true);
  } else if (recipe == recipes.end()) {
    return nullptr;
  } else {
    for (const std::string_view word : split(recipe->words, " ")) {
      if (word.front() == '@') {
        set.add(*make_standard(word.substr(1), made));
      } else if (word.front() == '-') {
        set.remove(word.substr(1));
      } else {
        const std::size_t mark = word.find_first_of("*=");
        set.add(word.substr(0, mark), {word.ends_with('='), mark != word.npos});
      }
    }
  }
  return &made.emplace(name, std::move(set)).first->second;
}

}  // namespace

const GlobalSet* built_in_standard(std::string_view name) {
  static thread_local Standards made;
  return make_standard(name, made);
}

}  // namespace ember::analysis
