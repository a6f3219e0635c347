#include "store/suite_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "files/embedded_files.hpp"
#include "files/text_file.hpp"
#include "json/node.hpp"
#include "json/parser.hpp"
#include "json/writer.hpp"
#include "text/suggest.hpp"

namespace bench::store {
namespace {

// Not `Node::value`, which would turn a whole number that is too large into another.
std::string as_typed(const Node& node) {
  if (node.json().is_string()) {
    // Decoding has put this in place of bytes that are not UTF-8, so a path would name another
    // file.
    if (node.text().find("\uFFFD") != std::string::npos)
      node.expected("in UTF-8; save the file as that");
    return node.text();
  }
  if (!node.json().is_primitive() || node.is_null()) node.expected("a number or a string");
  return compact(node.json());
}

void add_key(std::string name, const Node& node, SuiteKeys& keys) {
  std::replace(name.begin(), name.end(), '-', '_');
  SuiteValue value;
  if (node.json().is_array()) {
    if (node.json().empty()) node.expected("one with at least one value");
    for (const Node& item : node.items()) value.push_back(as_typed(item));
  } else if (!node.is_null()) {
    value = {as_typed(node)};
  }
  if (!keys.emplace(name, value).second)
    throw InputError(fmt::format("the key '{}' is given twice in one object", name));
}

SuiteEntry entry_from(const Node& node) {
  SuiteEntry entry;
  if (!node["workload"].is_null()) entry.workload = node["workload"].text();
  for (const auto& [name, param] : node["params"].members()) add_key(name, param, entry.params);
  for (const auto& [name, option] : node.members()) {
    if (name != "workload" && name != "params" && name != "description")
      add_key(name, option, entry.options);
  }
  return entry;
}

void fill_suite(const std::string& text, Suite& suite) {
  const Json json = parse_json(text);
  const Node top(json);
  if (json.contains("results")) throw InputError("it is a result file, not a suite");
  const std::vector<std::string> keys{"cases", "defaults", "name", "description"};
  for (const auto& [key, node] : top.members()) {
    if (std::find(keys.begin(), keys.end(), key) == keys.end())
      throw InputError(fmt::format("unknown key '{}'; {}", key, suggest(key, keys)));
  }
  suite.defaults = entry_from(top["defaults"]);
  for (const Node& entry : top["cases"].items()) suite.cases.push_back(entry_from(entry));
  if (suite.cases.empty()) throw InputError("it has no cases");
}

}  // namespace

std::vector<std::string> installed_suite_names() {
  std::vector<std::string> names;
  for (const auto& [path, text] : embedded_files()) {
    if (path.starts_with("configs/")) names.push_back(std::filesystem::path(path).stem());
  }
  return names;
}

Suite read_suite(const std::string& path_or_name) {
  const std::filesystem::path path(path_or_name);
  std::error_code ignored;
  const bool is_file =
      std::filesystem::exists(path, ignored) && !std::filesystem::is_directory(path, ignored);
  const auto embedded = embedded_files().find("configs/" + path_or_name + ".json");
  const bool installed = !is_file && embedded != embedded_files().end();
  if (!is_file && !installed && !path.has_parent_path()) {
    throw InputError(fmt::format("there is no suite file or installed suite called '{}'; {}",
                                 path_or_name,
                                 suggest(path.stem().string(), installed_suite_names())));
  }
  const std::string text = installed ? std::string(embedded->second) : read_text_file(path);
  const bool has_folder = std::filesystem::is_regular_file(path, ignored);
  Suite suite{path_or_name, has_folder ? path.parent_path().string() : "", {}, {}};
  while_reading(path_or_name, [&] { fill_suite(text, suite); });
  return suite;
}

}  // namespace bench::store
