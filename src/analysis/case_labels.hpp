#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/case_spec.hpp"

namespace bench::analysis {

/// A parameter or setting whose value differs among some cases.
struct Field {
  std::string name;
  bool is_numeric = false;
};

/// Names cases for people, by only what tells them apart.
class CaseLabels {
 public:
  /// The cases must be of one workload, and there must be at least one.
  explicit CaseLabels(const std::vector<const CaseSpec*>& specs);

  /// What all the cases share: "m=64 n=64 threads=2".
  [[nodiscard]] const std::string& shared() const { return shared_; }

  /// The same after the workload's name: "matmul: m=64 n=64 threads=2".
  [[nodiscard]] std::string title() const;

  /// The parameters, and then the settings, that differ. Device and implementation are always
  /// given.
  [[nodiscard]] const std::vector<Field>& varying_params() const { return varying_params_; }
  [[nodiscard]] const std::vector<Field>& varying_settings() const { return varying_settings_; }

  /// "m=64 n=128", for the parameters that differ.
  [[nodiscard]] std::string params(const CaseSpec& spec) const;

  /// "cuda:0 tuned cache=cold"
  [[nodiscard]] std::string conditions(const CaseSpec& spec) const;

  /// Both of those: "m=64 n=128 cuda:0 tuned cache=cold".
  [[nodiscard]] std::string differences(const CaseSpec& spec) const;

  /// "matmul m=64 n=128 cuda:0 tuned cache=cold"
  [[nodiscard]] std::string name(const CaseSpec& spec) const;

 private:
  std::string workload_;
  std::string shared_;
  std::vector<Field> varying_params_;
  std::vector<Field> varying_settings_{{"device"}, {"impl"}};
};

/// `CaseLabels` for each workload among some cases.
class SuiteLabels {
 public:
  explicit SuiteLabels(const std::vector<const CaseSpec*>& specs);

  [[nodiscard]] const CaseLabels& of(const std::string& workload) const {
    return labels_.at(workload);
  }
  [[nodiscard]] std::string name(const CaseSpec& spec) const {
    return of(spec.workload).name(spec);
  }

 private:
  std::map<std::string, CaseLabels> labels_;
};

/// A name for each case. It leaves out the device and the settings if all the cases share those.
std::vector<std::string> short_names(const std::vector<const CaseSpec*>& specs);

/// The cases of `items`, which have them as `spec`.
template <class Item>
std::vector<const CaseSpec*> specs_of(const std::vector<Item>& items) {
  std::vector<const CaseSpec*> specs;
  specs.reserve(items.size());
  for (const Item& item : items) specs.push_back(&item.spec);
  return specs;
}

}  // namespace bench::analysis
