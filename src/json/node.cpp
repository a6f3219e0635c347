#include "json/node.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

namespace bench {
namespace {

constexpr std::size_t kDeepest = 64;
constexpr std::size_t kMostKeys = 1000;  // An object is searched from its start for each key.
constexpr std::size_t kLongestQuote = 200;

// Finds every fault before anything is built.
class Screen final : public Json::json_sax_t {
 public:
  explicit Screen(std::size_t length) : length_(length) {}

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(std::int64_t /*value*/) override { return true; }
  bool number_unsigned(std::uint64_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool string(std::string& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(std::string& name) override {
    if (!keys_.back().insert(name).second)
      throw InputError(fmt::format("the key '{}' is given twice in one object", name));
    if (keys_.back().size() > kMostKeys)
      throw InputError(fmt::format("an object has more than {} keys", kMostKeys));
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    if (position > length_ && !keys_.empty())
      throw InputError("it is truncated: its JSON ends before every bracket is closed");
    std::string cause = error.what();
    cause.erase(0, cause.find("] ") + 2);  // The library's code for the error.
    throw InputError("it is not valid JSON: " + cause.substr(0, kLongestQuote));
  }

 private:
  bool enter() {
    if (keys_.size() == kDeepest)
      throw InputError(fmt::format("it is nested more than {} deep", kDeepest));
    keys_.emplace_back();
    return true;
  }

  bool leave() {
    keys_.pop_back();
    return true;
  }

  std::size_t length_;
  std::vector<std::set<std::string>> keys_;
};

}  // namespace

Json parse_json(const std::string& text) {
  Screen screen(text.size());
  Json::sax_parse(text, &screen, Json::input_format_t::json, true, true);
  return Json::parse(text, nullptr, true, true);
}

Node Node::operator[](const std::string& key) const {
  static const Json missing;
  if (!is_null() && !json_->is_object()) expected("an object");
  const auto found = json_->find(key);
  return Node(found != json_->end() ? *found : missing, path_.empty() ? key : path_ + "." + key);
}

std::vector<Node> Node::items() const {
  if (!is_null() && !json_->is_array()) expected("an array");
  std::vector<Node> nodes;
  nodes.reserve(json_->size());
  for (const Json& item : *json_)
    nodes.emplace_back(item, path_ + "[" + std::to_string(nodes.size()) + "]");
  return nodes;
}

std::vector<std::pair<std::string, Node>> Node::members() const {
  if (!is_null() && !json_->is_object()) expected("an object");
  std::vector<std::pair<std::string, Node>> nodes;
  for (const auto& item : json_->items()) nodes.emplace_back(item.key(), (*this)[item.key()]);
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
  constexpr double kLargest = 1e100;  // Sums and products of these stay finite.
  if (number() < 0 || number() > kLargest) expected("a number from 0 to 1e100");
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
  const std::string found = is_null()               ? "missing"
                            : json_->is_primitive() ? compact(*json_).substr(0, kLongestQuote)
                                                    : std::string("an ") + json_->type_name();
  throw InputError(
      fmt::format("{} is {}, but must be {}", path_.empty() ? "it" : path_, found, wanted));
}

}  // namespace bench
