#include "store/result_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <future>
#include <sstream>

#include "files/text_file.hpp"
#include "json/non_finite.hpp"
#include "json/parser.hpp"
#include "json/writer.hpp"
#include "store/field_reader.hpp"
#include "store/other_tools/tools.hpp"
#include "store/result_writer.hpp"

namespace bench::store {
namespace {

void require_known_version(const Node& version) {
  if (version.count() > kSchemaVersion) {
    throw InputError(fmt::format(
        "its schema_version is {}, and this bench reads up to {}; use a newer version of bench",
        version.count(), kSchemaVersion));
  }
  if (version.count() < 1) version.expected("at least 1");
}

void require_result_format(const Json& json) {
  if (tool_that_wrote(json) != nullptr) return;
  if (!json.contains("schema_version")) {
    if (json.contains("workload"))
      throw InputError("it is JSON Lines, which has no context; save results with -o");
    throw InputError(fmt::format(
        "it {}, so it is not a result file such as bench writes with -o, or one from {}",
        json.contains("cases") ? "is a suite" : "has no schema_version", other_tool_names()));
  }
  require_known_version(Node(json)["schema_version"]);
  if (!Node(json)["results"].json().is_array()) Node(json)["results"].expected("an array");
}

// Parsed JSON takes ten times the memory of its text. So each result is converted as soon as it has
// been parsed, provided that the version and the context came first, as they do in our files.
class ResultFileReader {
 public:
  ResultFileReader(std::string path, KeepOriginals keep) : file_{std::move(path)} {
    if (keep == KeepOriginals::yes) file_.originals.emplace();
  }

  // A vector that grows holds its results twice for a moment, so this guesses their number.
  void expect_bytes(std::uintmax_t bytes) {
    constexpr std::uintmax_t kLeastBytesEach = 2000;
    constexpr std::uintmax_t kMostExpected = 100'000;
    file_.results.reserve(std::min(bytes / kLeastBytesEach, kMostExpected));
  }

  ResultFile read(std::streambuf& text) && {
    const auto take_item = [this](const JsonMembers& earlier, const std::string& key, Json& item) {
      if (key != "results" || !(context_ || read_head(earlier))) return false;
      add_result(item);
      return true;
    };
    NonFiniteAsNull valid_json(text);
    Json document = parse_json(valid_json, {take_item, require_result_format});
    if (const OtherTool* tool = tool_that_wrote(document))
      return adopt(read_tool_document(*tool, document));
    const Node top(document);
    file_.complete = top["complete"].flag();
    if (!context_) read_context(top["context"]);
    for (Json& item : document.at("results")) add_result(item);
    read_heat(top["thermal"]);
    if (document.contains("healthy"))
      file_.health = {read_as<std::vector<DeviceHealth>>(top["devices"])};
    return std::move(file_);
  }

 private:
  // Another tool's results are passed on in our format, so that is what their originals are in.
  [[nodiscard]] ResultFile adopt(ResultFile converted) const {
    converted.path = file_.path;
    if (!file_.originals) return converted;
    converted.originals.emplace();
    const auto origin = std::make_shared<RunContext>(converted.context);
    for (Result& result : converted.results) {
      result.origin = origin;
      converted.originals->results.push_back(formatted_result(result));
    }
    return converted;
  }

  bool read_head(const JsonMembers& members) {
    const auto key = &JsonMembers::value_type::first;
    const auto version = std::ranges::find(members, "schema_version", key);
    const auto context = std::ranges::find(members, "context", key);
    if (version == members.end() || context == members.end()) return false;
    require_known_version(Node(version->second, "schema_version"));
    read_context(Node(context->second, "context"));
    return true;
  }

  void read_context(const Node& node) {
    file_.context = read_as<RunContext>(node);
    context_ = std::make_shared<RunContext>(file_.context);
    context_text_ = formatted(node.json());
  }

  // In a merged file, long runs of results have the same context. They share one copy of it.
  void add_result(Json& item) {
    const std::string name = fmt::format("results[{}]", file_.results.size());
    const Node own_context = Node(item, name)["context"];
    if (file_.originals) file_.originals->results.push_back(with_context(item));
    std::shared_ptr<const RunContext> origin = file_.originals ? context_ : nullptr;
    if (!own_context.is_null()) {
      if (own_context.json() != last_origin_json_) {
        last_origin_ = std::make_shared<RunContext>(read_as<RunContext>(own_context));
        last_origin_json_ = own_context.json();
      }
      origin = last_origin_;
      item.at("context") = nullptr;
    }
    file_.results.push_back(read_as<Result>(Node(item, name)));
    file_.results.back().origin = std::move(origin);
  }

  [[nodiscard]] JsonText with_context(const Json& result) const {
    if (result.contains("context")) return formatted(result);
    JsonWriter writer;
    writer.begin_object();
    for (auto item = result.begin(); item != result.end(); ++item)
      writer.key(item.key()).value(*item);
    writer.key("context").value(context_text_);
    writer.end();
    return writer.take();
  }

  void read_heat(const Node& runs) {
    if (runs.size() == 0) return;
    file_.heat = read_as<std::vector<HeatRun>>(runs);
    if (!file_.originals) return;
    for (const Json& run : runs.json()) file_.originals->heat.push_back(formatted(run));
  }

  ResultFile file_;
  std::shared_ptr<const RunContext> context_;
  JsonText context_text_;
  std::shared_ptr<const RunContext> last_origin_;
  Json last_origin_json_;
};

}  // namespace

ResultFile read_result_file(const std::string& path, KeepOriginals keep) {
  ResultFileReader reader(path, keep);
  std::error_code no_size;  // A pipe has none.
  if (const auto bytes = std::filesystem::file_size(path, no_size); !no_size)
    reader.expect_bytes(bytes);
  return while_reading(path, [&] { return std::move(reader).read(*open_text_file(path)); });
}

std::vector<ResultFile> read_result_files(const std::vector<std::string>& paths,
                                          KeepOriginals keep) {
  constexpr std::size_t kMostAtOnce = 4;
  std::vector<ResultFile> files;
  std::deque<std::future<ResultFile>> reading;
  for (auto next = paths.begin(); files.size() < paths.size(); reading.pop_front()) {
    for (; next != paths.end() && reading.size() < kMostAtOnce; ++next)
      reading.push_back(std::async(read_result_file, *next, keep));
    files.push_back(reading.front().get());
  }
  return files;
}

ResultFile parse_result_file(const std::string& text, const std::string& name) {
  std::stringbuf buffer(text, std::ios::in);
  return while_reading(name,
                       [&] { return ResultFileReader(name, KeepOriginals::no).read(buffer); });
}

}  // namespace bench::store
