#include "bench/parameters.hpp"

#include <array>
#include <charconv>
#include <stdexcept>

namespace bench {

Parameter Parameter::extent(std::string name, std::string help) {
  return integer(std::move(name), std::move(help)).between(1, INT32_MAX);
}

Parameter Parameter::integer(std::string name, std::string help) {
  constexpr double kLargestExact = 0x1p53;  // The limits are stored as doubles.
  return {.name = std::move(name),
          .min = -kLargestExact,
          .max = kLargestExact,
          .help = std::move(help)};
}

Parameter Parameter::real(std::string name, std::string help) {
  return {.name = std::move(name),
          .kind = Kind::real,
          .min = -1e300,
          .max = 1e300,
          .help = std::move(help)};
}

Parameter Parameter::choice(std::string name, std::string help, std::vector<std::string> choices) {
  return {.name = std::move(name),
          .kind = Kind::choice,
          .default_value = choices.empty() ? "" : choices.front(),
          .choices = std::move(choices),
          .help = std::move(help)};
}

Parameter Parameter::flag(std::string name, std::string help) {
  return {.name = std::move(name), .kind = Kind::flag, .help = std::move(help)};
}

Parameter Parameter::text(std::string name, std::string help) {
  return {.name = std::move(name), .kind = Kind::text, .help = std::move(help)};
}

Parameter Parameter::file(std::string name, std::string help) {
  return {.name = std::move(name), .kind = Kind::file, .help = std::move(help)};
}

Parameter Parameter::defaults_to(const Value& value) const {
  Parameter changed = *this;
  changed.default_value = to_string(value);
  return changed;
}

Parameter Parameter::between(double least, double most) const {
  Parameter changed = *this;
  changed.min = least;
  changed.max = most;
  return changed;
}

Parameter Parameter::as_variant() const {
  Parameter changed = *this;
  changed.variant = true;
  return changed;
}

Parameter Parameter::shorthand_for(std::vector<std::string> names) const {
  Parameter changed = *this;
  changed.sets = std::move(names);
  return changed;
}

void Params::set(std::string_view name, Value value) {
  for (auto& [key, old] : entries_) {
    if (key == name) {
      old = std::move(value);
      return;
    }
  }
  entries_.emplace_back(name, std::move(value));
}

const Value& Params::at(std::string_view name) const {
  for (const auto& [key, value] : entries_) {
    if (key == name) return value;
  }
  throw std::logic_error("undeclared parameter '" + std::string(name) + "'");
}

std::int64_t Params::integer(std::string_view name) const {
  return std::get<std::int64_t>(at(name));
}

double Params::real(std::string_view name) const { return std::get<double>(at(name)); }

const std::string& Params::text(std::string_view name) const {
  return std::get<std::string>(at(name));
}

bool Params::flag(std::string_view name) const { return std::get<bool>(at(name)); }

bool Params::is_null(std::string_view name) const {
  return std::holds_alternative<std::monostate>(at(name));
}

std::string to_string(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return std::to_string(*integer);
  if (const auto* real = std::get_if<double>(&value)) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), *real).ptr};
  }
  return {};
}

}  // namespace bench
