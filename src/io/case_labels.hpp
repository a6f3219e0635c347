#pragma once

#include <string>
#include <vector>

#include "io/grid.hpp"
#include "model/case_spec.hpp"

namespace bench::io {

/// Names cases for people, by only what tells them apart.
class CaseLabels {
 public:
  /// The cases must be of one workload, and there must be at least one.
  explicit CaseLabels(const std::vector<const CaseSpec*>& specs);

  /// The workload and what all the cases share: "matmul: m=64 n=64 threads=2".
  [[nodiscard]] const std::string& shared() const { return shared_; }

  /// The parameters, and then the settings, that differ. Device and implementation are always
  /// given.
  [[nodiscard]] const std::vector<Column>& param_columns() const { return param_columns_; }
  [[nodiscard]] const std::vector<Column>& setting_columns() const { return setting_columns_; }
  [[nodiscard]] static Row cells(const CaseSpec& spec, const std::vector<Column>& columns);

  /// "m=64 n=128", for the parameters that differ.
  [[nodiscard]] std::string params(const CaseSpec& spec) const;

  /// "cuda:0 tuned cache=cold"
  [[nodiscard]] std::string conditions(const CaseSpec& spec) const;

  /// "matmul m=64 n=128 cuda:0 tuned cache=cold"
  [[nodiscard]] std::string name(const CaseSpec& spec) const;

 private:
  std::string shared_;
  std::vector<Column> param_columns_;
  std::vector<Column> setting_columns_{{"device"}, {"impl"}};
};

}  // namespace bench::io
