#include "runner/data_digests.hpp"

#include <filesystem>

#include "arrays/npz_reader.hpp"
#include "external/source_files.hpp"
#include "model/identity.hpp"
#include "text/strings.hpp"

namespace bench::runner {
namespace {

std::string digest_of(const std::string& path) {
  try {
    return arrays::NpzReader(path).digest();
  } catch (const InputError&) {
    // A user's workload may read any kind of file, though reading a pipe here would empty it.
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) ? join(external::hashes_of({path}), "")
                                                           : "";
  }
}

}  // namespace

std::map<std::string, std::string> digests_of_data(const Description& workload,
                                                   const CaseSpec& spec) {
  static std::map<std::string, std::string> known;
  std::map<std::string, std::string> digests;
  const auto add = [&](const std::string& option) {
    const std::string path = to_string(field_of(spec, option));
    if (path.empty()) return;
    if (!known.contains(path)) known[path] = digest_of(path);
    if (!known.at(path).empty()) digests[option] = known.at(path);
  };
  add("input");
  for (const Parameter& parameter : workload.parameters) {
    if (parameter.kind == Parameter::Kind::file) add(parameter.name);
  }
  return digests;
}

}  // namespace bench::runner
