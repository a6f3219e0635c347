#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace bench {

/// A parameter's value. `std::monostate` means that it does not apply, and is stored as null.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

/// The one declaration of a parameter: its flag, help, validation and result column come from here.
struct Parameter {
  /// Integers, reals and choices can be swept. Text is never split. A file is text that names one
  /// which the workload reads, and which no output may therefore overwrite.
  enum class Kind { integer, real, choice, text, flag, file };

  std::string name;  ///< With underscores. The flag has hyphens instead.
  Kind kind = Kind::integer;
  std::string default_value{};  ///< As a user would type it. Empty leaves the value null.
  double min = 0;
  double max = 0;
  std::vector<std::string> choices{};
  std::string help{};

  /// The values are different ways to solve one problem, so tables give speed-ups between them.
  bool variant = false;

  /// Makes this a shorthand that is not stored itself, and sets each of these that the user did
  /// not.
  std::vector<std::string> sets{};

  [[nodiscard]] bool is_text() const { return kind == Kind::text || kind == Kind::file; }
};

/// The parameter values of one case, in the order of their declaration.
class Params {
 public:
  using Entries = std::vector<std::pair<std::string, Value>>;

  Params() = default;

  /// The names must differ.
  explicit Params(Entries entries) : entries_(std::move(entries)) {}

  void set(std::string_view name, Value value);

  /// These throw if the parameter is undeclared, and the typed ones if it is null or another type.
  [[nodiscard]] const Value& at(std::string_view name) const;
  [[nodiscard]] std::int64_t integer(std::string_view name) const;
  [[nodiscard]] double real(std::string_view name) const;
  [[nodiscard]] const std::string& text(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const;

  [[nodiscard]] bool is_null(std::string_view name) const;
  [[nodiscard]] const Entries& entries() const { return entries_; }

 private:
  Entries entries_;
};

/// The shortest text that reads back as `value`; empty for null.
std::string to_string(const Value& value);

}  // namespace bench
