#pragma once

#include <string>

#include "model/hosts.hpp"
#include "model/identity.hpp"

namespace bench::render {

/// The names of a file's results in other tools' formats. Those tools pool results of one name, so
/// each name ends in its host if several hosts ran the same case.
class PathNames {
 public:
  explicit PathNames(const ResultFile& file) : file_(file), with_hosts_(hosts_share_a_case(file)) {}

  [[nodiscard]] std::string of(const Result& result) const {
    return path_name(result.spec) +
           (with_hosts_ ? "/host:" + file_.context_of(result).host.name : "");
  }

 private:
  const ResultFile& file_;
  bool with_hosts_;
};

}  // namespace bench::render
