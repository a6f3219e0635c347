// Suggestions for a word that was misspelt.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// The candidate that `word` is likely a misspelling of, or empty if none is close.
std::string closest(std::string_view word, const std::vector<std::string>& candidates);

/// The end of a complaint about `word`: "did you mean 'x'?", or else "choose from x, y".
std::string suggest(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace bench
