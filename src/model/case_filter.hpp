// What `--filter` means.
#pragma once

#include <algorithm>
#include <string>

#include "model/identity.hpp"
#include "text/strings.hpp"

namespace bench {

/// Whether the case's full name has every word of `filter` in it.
inline bool matches_filter(const CaseSpec& spec, const std::string& filter) {
  const std::string name = full_name(spec) + " ";
  return std::ranges::all_of(split(filter, ' '), [&](const std::string& word) {
    // A value must match whole: m=16 does not ask for m=160.
    const bool has_value = word.find('=') < word.size() - 1;
    return name.find(has_value ? " " + word + " " : word) != std::string::npos;
  });
}

}  // namespace bench
