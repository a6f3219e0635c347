#include "bench/parameters.hpp"

#include <array>
#include <charconv>
#include <stdexcept>

namespace bench {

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
