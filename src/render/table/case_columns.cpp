#include "render/table/case_columns.hpp"

#include <algorithm>

#include "model/identity.hpp"

namespace bench::render {

std::string origin_host(const Result& result) {
  return result.origin ? result.origin->host.name : "";
}

bool has_several_origins(const std::vector<Result>& results) {
  return std::ranges::any_of(results, [&](const Result& result) {
    return result.origin && results.front().origin &&
           result.origin->host.name != results.front().origin->host.name;
  });
}

std::vector<Column> CaseColumns::columns() const {
  std::vector<Column> columns;
  for (const analysis::Field& field : labels_.varying_params())
    columns.push_back({field.name, field.is_numeric, Column::Role::parameter});
  if (names_hosts_) columns.push_back(label_column("host"));
  for (const analysis::Field& field : labels_.varying_settings())
    columns.push_back(label_column(field.name, field.is_numeric));
  return columns;
}

Row CaseColumns::cells(const Result& result) const {
  Row row;
  const auto add = [&](const std::string& text) { row.push_back(text.empty() ? kNoValue : text); };
  for (const analysis::Field& field : labels_.varying_params())
    add(to_string(field_of(result.spec, field.name)));
  if (names_hosts_) add(origin_host(result));
  for (const analysis::Field& field : labels_.varying_settings())
    add(to_string(field_of(result.spec, field.name)));
  return row;
}

std::string CaseColumns::on_host(const Result& result) const {
  return names_hosts_ && result.origin ? " on " + result.origin->host.name : "";
}

}  // namespace bench::render
