#include "json/json.hpp"

#include <algorithm>

namespace bench {

std::string compact(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string pretty(const Json& json, int depth) {
  const auto is_plain = [](const Json& item) { return item.is_primitive(); };
  if (json.is_primitive() || json.empty()) return compact(json);
  if (json.is_array() && std::all_of(json.begin(), json.end(), is_plain)) return compact(json);

  const std::string indent = "\n" + std::string(2 * static_cast<std::size_t>(depth), ' ');
  std::string text = json.is_array() ? "[" : "{";
  for (auto item = json.begin(); item != json.end(); ++item) {
    text += (item == json.begin() ? "" : ",") + indent + "  ";
    if (json.is_object()) text += compact(item.key()) + ": ";
    text += pretty(*item, depth + 1);
  }
  return text + indent + (json.is_array() ? "]" : "}");
}

std::string with_keys(std::string object, const Json& keys) {
  object.erase(object.rfind("\n}"));
  return object + "," + pretty(keys).substr(1) + "\n";
}

Json json_of(const Value& value) {
  return std::visit(
      []<class T>(const T& held) {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return Json();
        } else {
          return Json(held);
        }
      },
      value);
}

Json json_of(const Params::Entries& entries) {
  Json object = Json::object();
  for (const auto& [name, value] : entries) object[name] = json_of(value);
  return object;
}

}  // namespace bench
