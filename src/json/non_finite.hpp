#pragma once

#include <streambuf>
#include <string>

namespace bench {

/// Passes JSON text on, with null in place of NaN, Infinity and their negatives. JSON has no such
/// numbers, but Google Benchmark and Python write them.
class NonFiniteAsNull final : public std::streambuf {
 public:
  explicit NonFiniteAsNull(std::streambuf& source) : source_(source) {}

 private:
  int_type underflow() override;
  void add(char letter);

  std::streambuf& source_;
  std::string block_;
  bool in_string_ = false;
  bool after_backslash_ = false;
};

}  // namespace bench
