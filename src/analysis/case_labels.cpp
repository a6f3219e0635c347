#include "analysis/case_labels.hpp"

#include <set>

#include "model/identity.hpp"
#include "text/strings.hpp"

namespace bench::analysis {
namespace {

// The text of a setting or parameter; empty if it does not apply.
std::string text_of(const CaseSpec& spec, const std::string& name) {
  return to_string(field_of(spec, name));
}

std::string assignments(const CaseSpec& spec, const std::vector<Field>& fields) {
  std::string text;
  for (const Field& field : fields) {
    const std::string value = text_of(spec, field.name);
    if (value.empty()) continue;
    const bool speaks_for_itself = field.name == "device" || field.name == "impl";
    text += " " + (speaks_for_itself ? value : field.name + "=" + value);
  }
  return text;
}

}  // namespace

CaseLabels::CaseLabels(const std::vector<const CaseSpec*>& specs)
    : workload_(specs.front()->workload) {
  const auto classify = [&](const Field& field, std::vector<Field>& differing) {
    std::set<std::string> values;
    for (auto spec = specs.begin(); spec != specs.end() && values.size() < 2; ++spec) {
      if (std::string value = text_of(**spec, field.name); !value.empty()) values.insert(value);
    }
    if (values.size() > 1) {
      differing.push_back(field);
    } else if (!values.empty() && *values.begin() != "false" &&
               (field.name != "seed" || *values.begin() != "0")) {
      shared_ += (shared_.empty() ? "" : " ") + field.name + "=" + *values.begin();
    }
  };
  for (const auto& [name, value] : specs.front()->params.entries()) {
    classify({name, !std::holds_alternative<std::string>(value)}, varying_params_);
  }
  for (const Field& field :
       {Field{"input"}, {"threads", true}, {"cache"}, {"clock"}, {"transfer"}, {"seed", true}}) {
    classify(field, varying_settings_);
  }
}

std::string CaseLabels::title() const {
  return workload_ + ":" + (shared_.empty() ? "" : " ") + shared_;
}

std::string CaseLabels::params(const CaseSpec& spec) const {
  return assignments(spec, varying_params_).erase(0, 1);
}

std::string CaseLabels::conditions(const CaseSpec& spec) const {
  return assignments(spec, varying_settings_).erase(0, 1);
}

std::string CaseLabels::differences(const CaseSpec& spec) const {
  return (assignments(spec, varying_params_) + assignments(spec, varying_settings_)).erase(0, 1);
}

std::string CaseLabels::name(const CaseSpec& spec) const {
  const std::string rest = differences(spec);
  return spec.workload + (rest.empty() ? "" : " ") + rest;
}

SuiteLabels::SuiteLabels(const std::vector<const CaseSpec*>& specs) {
  std::map<std::string, std::vector<const CaseSpec*>> groups;
  for (const CaseSpec* spec : specs) groups[spec->workload].push_back(spec);
  for (const auto& [workload, group] : groups) labels_.emplace(workload, group);
}

std::vector<std::string> short_names(const std::vector<const CaseSpec*>& specs) {
  const SuiteLabels labels(specs);
  std::set<std::string> conditions;
  for (const CaseSpec* spec : specs) conditions.insert(labels.of(spec->workload).conditions(*spec));
  std::vector<std::string> names;
  names.reserve(specs.size());
  for (const CaseSpec* spec : specs) {
    names.push_back(trim(conditions.size() > 1
                             ? labels.name(*spec)
                             : spec->workload + " " + labels.of(spec->workload).params(*spec)));
  }
  return names;
}

}  // namespace bench::analysis
