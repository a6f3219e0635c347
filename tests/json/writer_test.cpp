#include "json/writer.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "json/parser.hpp"

namespace bench {
namespace {

Json random_value(std::mt19937_64& random, int depth) {
  const std::vector<std::string> texts{"", "plain", "\"\\/", "a\nb\033", "µ漢🙂", "\u009B"};
  const auto kind = random() % (depth > 0 ? 8 : 6);
  const auto real = std::bit_cast<double>(random());
  if (kind == 0) return nullptr;
  if (kind == 1) return random() % 2 == 0;
  if (kind == 2) return static_cast<std::int64_t>(random());
  if (kind == 3) return std::isfinite(real) ? real : 0.0;
  if (kind == 4) return static_cast<double>(random() % 1000);
  if (kind == 5) return texts[random() % texts.size()];
  Json container = kind == 6 ? Json::array() : Json::object();
  for (auto count = random() % 4; count > 0; --count) {
    Json& item = kind == 6 ? container.emplace_back() : container[texts[random() % texts.size()]];
    item = random_value(random, depth - 1);
  }
  return container;
}

TEST(JsonWriter, AnyValueReadsBackWithItsTypes) {
  std::mt19937_64 random(15);
  for (int trial = 0; trial < 2000; ++trial) {
    const Json value = random_value(random, 3);
    EXPECT_EQ(Json::parse(compact(value)).dump(), value.dump());
    EXPECT_EQ(parse_json(pretty(value)).dump(), value.dump());
  }
}

TEST(JsonWriter, AFormattedValueIsIndentedWhereItIsPut) {
  const Json inner{{"a", {1, 2}}, {"b", {{"c", "d\ne"}}}};
  std::string text;
  JsonWriter writer([&](std::string_view piece) { text += piece; });
  writer.begin_object();
  writer.key("items").begin_array();
  writer.value(formatted(inner));
  writer.end();
  writer.end();
  EXPECT_EQ(text, pretty({{"items", Json::array({inner})}}));
}

TEST(JsonWriter, WritesNothingThatIsNotJson) {
  EXPECT_EQ(compact({NAN, INFINITY, "\xFF"}), "[null,null,\"\uFFFD\"]");
}

}  // namespace
}  // namespace bench
