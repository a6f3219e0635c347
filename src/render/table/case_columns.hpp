// The columns of a table that say which case each row is about.
#pragma once

#include <string>
#include <vector>

#include "analysis/case_labels.hpp"
#include "model/result.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

/// The host that a result of a merged file was measured on; empty for other results.
std::string origin_host(const Result& result);

/// Whether the results were merged from several hosts.
bool has_several_origins(const std::vector<Result>& results);

class CaseColumns {
 public:
  CaseColumns(const std::vector<Result>& results, const analysis::CaseLabels& labels)
      : labels_(labels), names_hosts_(has_several_origins(results)) {}

  /// One for each parameter that varies, one for the host if that does, and one for each setting.
  [[nodiscard]] std::vector<Column> columns() const;

  /// A result's values in those columns, with "-" where one does not apply.
  [[nodiscard]] Row cells(const Result& result) const;

  /// What follows a case's name in a sentence: " on node3", or nothing if there is only one host.
  [[nodiscard]] std::string on_host(const Result& result) const;

 private:
  const analysis::CaseLabels& labels_;
  bool names_hosts_;
};

}  // namespace bench::render
