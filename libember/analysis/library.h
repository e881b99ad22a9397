// What Ember itself provides, described in the form of a host's definitions file.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "analysis/document.h"

namespace ember::analysis {

const Document& standard_library();
const Document& policy_globals();
const Document& policy_test_globals();

// Those of the three whose globals the document sees. One that hides another comes first.
std::vector<const Document*> libraries_of(const Document& document);

inline constexpr std::array<std::string_view, 2> built_in_modules = {"ember.json", "ember.policy"};
// What `require` gives for one of those, or for a standard table such as "os". Otherwise null.
const Symbol* built_in_module(std::string_view name);

bool is_built_in(const Document& document);

}  // namespace ember::analysis
