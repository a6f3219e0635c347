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
///
///     Parameter::extent("rows", "Rows of the matrix").defaults_to(1024)
///     Parameter::real("density", "Share of non-zeros").between(0, 1).defaults_to(0.1)
///     Parameter::choice("layout", "How it is stored", {"csr", "dense"}).as_variant()
struct Parameter {
  /// Integers, reals and choices can be swept. Text is never split. A file is text that names one
  /// which the workload reads, and which no output may therefore overwrite.
  enum class Kind { integer, real, choice, text, flag, file };

  std::string name;  ///< With underscores. The flag has hyphens instead.
  Kind kind = Kind::integer;
  std::string default_value{};  ///< As a user would type it. Empty leaves the value null.
  double min = 0;
  double max = 0;
  std::vector<std::string> choices{};  ///< A choice that lists none allows any word.
  std::string help{};

  /// The values are different ways to solve one problem, so tables give speed-ups between them.
  bool variant = false;

  /// If there are any, this parameter is a shorthand for them, as matmul's "size" is for "m", "n"
  /// and "k". It sets each that the user did not give, and is not stored itself.
  std::vector<std::string> sets{};

  // Each of these makes a parameter of one kind. Its value is null until it has a default or the
  // user gives one, except that a choice defaults to its first value, and a flag to false.

  /// The length of an array's axis: a whole number from 1 to 2³¹ − 1.
  static Parameter extent(std::string name, std::string help);
  static Parameter integer(std::string name, std::string help);
  static Parameter real(std::string name, std::string help);
  static Parameter choice(std::string name, std::string help, std::vector<std::string> choices);
  static Parameter flag(std::string name, std::string help);
  static Parameter text(std::string name, std::string help);
  static Parameter file(std::string name, std::string help);

  // Each of these returns a copy with one thing changed.

  /// A number, or text as a user would type it, which may be a sweep such as "64:1024:x2".
  [[nodiscard]] Parameter defaults_to(const Value& value) const;

  /// The values that are allowed, both ends included.
  [[nodiscard]] Parameter between(double least, double most) const;

  /// See `variant` and `sets`.
  [[nodiscard]] Parameter as_variant() const;
  [[nodiscard]] Parameter shorthand_for(std::vector<std::string> names) const;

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
