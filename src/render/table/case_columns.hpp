// The columns of a table that say which case each row is about.
#pragma once

#include <vector>

#include "analysis/case_labels.hpp"
#include "model/identity.hpp"
#include "render/table/grid.hpp"

namespace bench::render {

/// A column for each parameter that varies, and then one for each setting.
inline std::vector<Column> case_columns(const analysis::CaseLabels& labels) {
  std::vector<Column> columns;
  for (const analysis::Field& field : labels.varying_params())
    columns.push_back({field.name, field.is_numeric, Column::Role::parameter});
  for (const analysis::Field& field : labels.varying_settings())
    columns.push_back(label_column(field.name, field.is_numeric));
  return columns;
}

/// A case's values in those columns, with "-" where one does not apply.
inline Row case_cells(const analysis::CaseLabels& labels, const CaseSpec& spec) {
  Row row;
  for (const auto* fields : {&labels.varying_params(), &labels.varying_settings()}) {
    for (const analysis::Field& field : *fields) {
      const std::string value = to_string(field_of(spec, field.name));
      row.push_back(value.empty() ? kNoValue : value);
    }
  }
  return row;
}

}  // namespace bench::render
