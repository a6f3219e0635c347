#pragma once

#include <string>

#include "model/result.hpp"

namespace bench::io {

inline constexpr int kSchemaVersion = 1;

/// The text of a result file, built up so that no result is serialised twice.
class Document {
 public:
  void add(const Result& result);
  [[nodiscard]] std::string text(const RunContext& context, bool complete) const;

 private:
  std::string results_;
};

/// One result as one line of JSON.
std::string json_line(const Result& result);

}  // namespace bench::io
