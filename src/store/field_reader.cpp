#include "store/field_reader.hpp"

#include <cmath>

namespace bench::store {

void FieldReader::decode(const Node& node, bool& value, unsigned /*rules*/) { value = node.flag(); }

void FieldReader::decode(const Node& node, double& value, unsigned rules) {
  value = (rules & kSigned) != 0 ? node.signed_amount() : node.amount();
}

void FieldReader::decode(const Node& node, std::string& value, unsigned /*rules*/) {
  value = node.text();
}

void FieldReader::decode(const Node& node, Interval& value, unsigned /*rules*/) {
  if (node.size() != 2 || node[0].amount() > node[1].amount())
    node.expected("two numbers in order");
  value = {node[0].amount(), node[1].amount()};
}

void FieldReader::decode(const Node& node, Params& value, unsigned /*rules*/) {
  Params::Entries entries;
  entries.reserve(node.json().size());
  for (const auto& [name, param] : node.members()) entries.emplace_back(name, param.value());
  value = Params(std::move(entries));
}

// A metric of a type that this version does not know is left out.
void FieldReader::decode(const Node& node, Metrics& value, unsigned /*rules*/) {
  for (const auto& [name, metric] : node.members()) {
    const Json& json = metric.json();
    if (json.is_string()) value[name] = metric.text();
    if (json.is_number_integer()) value[name] = json.get<std::int64_t>();
    if (json.is_number_float()) value[name] = metric.number();
    if (!json.is_array()) continue;
    std::vector<double> numbers(metric.size());
    for (std::size_t i = 0; i < numbers.size(); ++i)
      numbers[i] = metric[i].is_null() ? NAN : metric[i].number();
    value[name] = std::move(numbers);
  }
}

}  // namespace bench::store
