#include "studies/ab/contender.hpp"

#include <filesystem>
#include <system_error>

namespace bench::studies {

std::string program_meant_by(const std::string& word, const Site& site) {
  std::error_code ignored;
  const bool is_bare = word.find('/') == std::string::npos;
  return is_bare && std::filesystem::is_regular_file(site.locate(word), ignored) ? "./" + word
                                                                                 : word;
}

}  // namespace bench::studies
