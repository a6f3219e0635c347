#include "analysis/case_labels.hpp"

#include <set>

#include "model/identity.hpp"

namespace bench::io {
namespace {

// The text of a setting or parameter; empty if it does not apply.
std::string field(const CaseSpec& spec, const std::string& name) {
  return to_string(field_of(spec, name));
}

std::string assignments(const CaseSpec& spec, const std::vector<Column>& columns) {
  std::string text;
  for (const Column& column : columns) {
    const std::string value = field(spec, column.title);
    if (value.empty()) continue;
    const bool speaks_for_itself = column.title == "device" || column.title == "impl";
    text += " " + (speaks_for_itself ? value : column.title + "=" + value);
  }
  return text;
}

}  // namespace

CaseLabels::CaseLabels(const std::vector<const CaseSpec*>& specs)
    : shared_(specs.front()->workload + ":") {
  const auto classify = [&](const Column& column, std::vector<Column>& differing) {
    std::set<std::string> values;
    for (auto spec = specs.begin(); spec != specs.end() && values.size() < 2; ++spec) {
      if (std::string value = field(**spec, column.title); !value.empty()) values.insert(value);
    }
    if (values.size() > 1) {
      differing.push_back(column);
    } else if (!values.empty() && *values.begin() != "false" &&
               (column.title != "seed" || *values.begin() != "0")) {
      shared_ += " " + column.title + "=" + *values.begin();
    }
  };
  for (const auto& [name, value] : specs.front()->params.entries()) {
    classify({name, !std::holds_alternative<std::string>(value)}, param_columns_);
  }
  for (const Column& column :
       {Column{"input"}, {"threads", true}, {"cache"}, {"clock"}, {"transfer"}, {"seed", true}}) {
    classify(column, setting_columns_);
  }
}

Row CaseLabels::cells(const CaseSpec& spec, const std::vector<Column>& columns) {
  Row row;
  for (const Column& column : columns) {
    const std::string value = field(spec, column.title);
    row.push_back(value.empty() ? "-" : value);
  }
  return row;
}

std::string CaseLabels::params(const CaseSpec& spec) const {
  return assignments(spec, param_columns_).erase(0, 1);
}

std::string CaseLabels::conditions(const CaseSpec& spec) const {
  return assignments(spec, setting_columns_).erase(0, 1);
}

std::string CaseLabels::name(const CaseSpec& spec) const {
  return spec.workload + assignments(spec, param_columns_) + assignments(spec, setting_columns_);
}

SuiteLabels::SuiteLabels(const std::vector<const CaseSpec*>& specs) {
  std::map<std::string, std::vector<const CaseSpec*>> groups;
  for (const CaseSpec* spec : specs) groups[spec->workload].push_back(spec);
  for (const auto& [workload, group] : groups) labels_.emplace(workload, group);
}

}  // namespace bench::io
