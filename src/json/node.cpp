#include "json/node.hpp"

#include <fmt/core.h>

#include <cmath>
#include <optional>

#include "json/writer.hpp"
#include "text/unicode.hpp"

namespace bench {
namespace {

constexpr double kLargestAmount = 1e100;

std::optional<std::string> path_between(const Json& from, const Json* to) {
  if (&from == to) return "";
  if (!from.is_structured()) return std::nullopt;
  for (const auto& item : from.items()) {
    if (const auto rest = path_between(item.value(), to))
      return (from.is_array() ? "[" + item.key() + "]" : "." + item.key()) + *rest;
  }
  return std::nullopt;
}

}  // namespace

Node Node::operator[](std::string_view key) const {
  static const Json missing;
  if (!is_null()) {
    if (!json_->is_object()) expected("an object");
    for (const auto& [name, value] : json_->get_ref<const Json::object_t&>()) {
      if (name == key) return child(value);
    }
  }
  Node node = *this;
  node.json_ = &missing;
  node.missing_keys_.append(".").append(key);
  return node;
}

std::size_t Node::size() const {
  if (!is_null() && !json_->is_array()) expected("an array");
  return json_->size();
}

std::vector<Node> Node::items() const {
  std::vector<Node> nodes;
  nodes.reserve(size());
  for (const Json& item : *json_) nodes.push_back(child(item));
  return nodes;
}

std::vector<std::pair<std::string, Node>> Node::members() const {
  if (!is_null() && !json_->is_object()) expected("an object");
  std::vector<std::pair<std::string, Node>> nodes;
  nodes.reserve(json_->size());
  for (auto item = json_->begin(); item != json_->end(); ++item)
    nodes.emplace_back(item.key(), child(*item));
  return nodes;
}

bool Node::flag() const {
  if (!json_->is_boolean()) expected("true or false");
  return json_->get<bool>();
}

std::string Node::text() const {
  if (!json_->is_string()) expected("a string");
  return json_->get<std::string>();
}

double Node::number() const {
  if (!json_->is_number()) expected("a number");
  return json_->get<double>();
}

double Node::amount() const {
  if (number() < 0 || number() > kLargestAmount) expected("a number from 0 to 1e100");
  return number();
}

double Node::signed_amount() const {
  if (std::abs(number()) > kLargestAmount) expected("a number from -1e100 to 1e100");
  return number();
}

std::int64_t Node::count() const {
  if (json_->is_number_integer() && json_->get<std::int64_t>() >= 0)
    return json_->get<std::int64_t>();
  if (number() < 0 || number() > 1e18 || number() != std::floor(number()))
    expected("a whole number that is not negative");
  return static_cast<std::int64_t>(number());
}

int Node::small_count() const {
  if (count() > INT32_MAX) expected("under 2^31");
  return static_cast<int>(count());
}

Value Node::value() const {
  if (is_null()) return {};
  if (json_->is_boolean()) return flag();
  if (json_->is_number_integer()) return json_->get<std::int64_t>();
  if (json_->is_number()) return number();
  if (!json_->is_string()) expected("a number, a string, true or false");
  return text();
}

void Node::expected(const std::string& wanted) const {
  constexpr std::size_t kLongestQuote = 200;
  const std::string found = is_null()               ? "missing"
                            : json_->is_primitive() ? shorten(compact(*json_), kLongestQuote)
                                                    : std::string("an ") + json_->type_name();
  throw InputError(fmt::format("{} is {}, but must be {}", path(), found, wanted));
}

Node Node::child(const Json& json) const {
  Node node(json, root_name_);
  node.root_ = root_;
  return node;
}

std::string Node::path() const {
  std::string text(root_name_);
  text += path_between(*root_, nearest_).value_or("") + missing_keys_;
  return text.empty() ? "it" : text.substr(text.starts_with('.') ? 1 : 0);
}

}  // namespace bench
