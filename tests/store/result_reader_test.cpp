#include "store/result_reader.hpp"

#include <gtest/gtest.h>

#include <random>

#include "analysis/compare.hpp"
#include "json/parser.hpp"
#include "json/writer.hpp"
#include "model/rounds.hpp"
#include "render/format.hpp"
#include "store/result_writer.hpp"
#include "support/results.hpp"

namespace bench::store {
namespace {

std::string text_of(const ResultFile& file) {
  std::string text;
  write_result_file(file, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string sample_document() {
  RunContext context;
  context.suite = {"ci", "0123", {2}, 3};
  Result first =
      combine_rounds(std::vector{testing::made_up("cpu", 1, 1), testing::made_up("cpu", 1, 2)});
  first.checks = {{"timed inputs", true, 1e-7, 1e-5, 1}};
  first.metrics = {{"a", 1.5}, {"b", std::int64_t{2}}, {"c", "text"}, {"d", std::vector{1.0, 2.0}}};
  first.deadline = {2, 0.25};
  first.choices = {{1, 0}, {3, 2}};
  first.traffic = {4, 16, 8};
  first.warnings = {{"noise", "noise: seen; advice"}};
  first.bound = {Limit::memory, 2, 1.25, true};
  context.devices = {first.spec.device};
  context.devices[0].ceilings = {2, {{Ceiling::read, 2e10}, {Ceiling::launch, 1e-6}}};
  first.origin = std::make_shared<RunContext>(context);
  const Result second = testing::without_time(testing::made_up("cuda:0", 2, 1), Status::failed);
  return text_of({"", true, context, {first, second}});
}

TEST(ResultReader, ReadsBackWhatWasWritten) {
  const ResultFile file = parse_result_file(sample_document(), "sample");
  EXPECT_EQ(text_of(file), sample_document());
  EXPECT_EQ(file.results[0].bound->share, 1.25);
  const Ceilings& ceilings = *file.context.devices[0].ceilings;
  EXPECT_EQ(ceilings[Ceiling::read], 2e10);
  EXPECT_FALSE(ceilings[Ceiling::tf32]);
}

TEST(ResultReader, KeepsAWorkloadsMetricsApartFromTheHarnesssFigures) {
  Result result = testing::made_up("cuda:0", 1, 1);
  result.metrics = {{"launches", "many"}, {"deadline_s", 5.0}, {"deadline_missed_share", 0.5}};
  result.traffic = {3, 16, 8};
  const std::string text = text_of({"", true, {}, {result}});
  const Result read = parse_result_file(text, "sample").results.at(0);
  EXPECT_EQ(read.metrics, result.metrics);
  EXPECT_EQ(read.traffic->launches, 3);
  EXPECT_FALSE(read.deadline);
  EXPECT_EQ(parse_json(text)["results"][0]["metrics"]["upload_bytes"], 16);
}

TEST(ResultReader, TheOrderOfTheKeysDoesNotMatter) {
  const std::string sorted = nlohmann::json::parse(sample_document()).dump();
  EXPECT_EQ(text_of(parse_result_file(sorted, "sample")), sample_document());
}

TEST(ResultReader, TakesAFileThatAnotherToolHasEdited) {
  Json edited = parse_json(sample_document());
  Json& first = edited["results"][0];
  first["metrics"]["deadline_s"] = 2;
  first["warnings"] = {"drift: edited"};
  edited["context"]["libraries"]["oneDNN"] = nullptr;
  const ResultFile file = parse_result_file(compact(edited), "sample");
  EXPECT_FALSE(file.results[0].metrics.contains("deadline_s"));
  EXPECT_TRUE(file.results[0].warnings.at(0).is(WarningKind::drift));
  EXPECT_TRUE(file.context.libraries.empty());
}

TEST(ResultReader, SaysWhereAFaultIs) {
  const auto complaint = [](const char* place, const Json& value) -> std::string {
    Json changed = parse_json(sample_document());
    changed[Json::json_pointer(place)] = value;
    try {
      parse_result_file(compact(changed), "f");
      return "none";
    } catch (const InputError& error) {
      return error.what();
    }
  };
  EXPECT_EQ(complaint("/results/0/time_s/samples/2", "x"),
            "cannot read f: results[0].time_s.samples[2] is \"x\", but must be a number");
  EXPECT_EQ(complaint("/results/1/device", nullptr),
            "cannot read f: results[1].device.id is missing, but must be a string");
  EXPECT_EQ(complaint("/context/suite/shards/0", 4),
            "cannot read f: context.suite.shards[0] is 4, but must be 1 to shard_count");
}

TEST(ResultReader, RefusesEveryTruncation) {
  const std::string text = sample_document();
  for (std::size_t length = 1; length + 2 < text.size(); length += 37)
    EXPECT_THROW(parse_result_file(text.substr(0, length), "sample"), InputError) << length;
}

TEST(ResultReader, LimitsTheNesting) {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  EXPECT_NO_THROW(parse_json(nested(64)));
  EXPECT_THROW(parse_json(nested(65)), InputError);
  EXPECT_THROW(parse_json(nested(1'000'000)), InputError);
}

// Whatever a value is replaced with, the file is either refused or fit for every use.
TEST(ResultReader, SurvivesAnyValueAnywhere) {
  const Json whole = parse_json(sample_document());
  const Json leaves = whole.flatten();
  const Json others = Json::parse(R"([null, true, -1, 0, 0.5, 1e99, 1e308, "x", [], {}, [[]]])");
  std::mt19937 random(4);
  int refused = 0;
  for (const auto& leaf : leaves.items()) {
    Json changed = whole;
    Json::json_pointer place(leaf.key());
    if (random() % 4 == 0) place = place.parent_pointer();
    changed[place] = others[random() % others.size()];
    try {
      const ResultFile file = parse_result_file(compact(changed), "sample");
      const Comparison comparison = analysis::compare(file.results, file.results, {});
      const render::Output nowhere{[](std::string_view /*text*/) {}};
      for (const render::Format& format : render::all_formats()) {
        format.results({file, {}}, nowhere);
        if (format.comparison != nullptr) format.comparison(comparison, nowhere);
      }
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
}

}  // namespace
}  // namespace bench::store
