#include "logs/temperature_log.hpp"

#include <gtest/gtest.h>

#include <random>

#include "text/parse.hpp"

namespace bench::logs {
namespace {

const std::vector<std::string> kOneTrace{
    "0,40.5\n0.5,41\n1,42.25\n",
    "0,40500\r0.5,41000\r1,42250",
    "0;40,5\r\n0,5;41\r\n1;42,25\r\n",
    "  0   40,5\n 0,5  41\n 1  42,25\n",
    "0\t40.500\n0,5\t41.000\n1\t42.250\n",
    "sep=;\nMy log;\n;\nZeit;Temperatur\n\n0;40 500\n0,5;41 000\n;\n1;42 250\nMean;41 250\n",
    "\"time\",\"temp\"\n\"0\",\"40,5\"\n\"0,5\",\"41\"\n\"1\",\"42,25\"\n",
    ",Temp (°C),Time (ms),\n,40.5 °C,7000,\n,41 °C,7500,\n,42.25 °C,8000,\n",
    "time,temp\ns,°C\n0,40.5\n# a note\n0.2,N/A\n0.5,41\ntime,temp\n0.7,-273\n1e0,+42.25\n",
    ("timestamp, power.draw [W], temperature.memory, temperature.gpu\n"
     "2023/12/31 23:59:59.500, 56.38 W, 30, 40.5\n2024/01/01 00:00:00.000, [N/A], 30, 41\n"
     "2024/01/01 00:00:00.500, 57.00 W, 30, 42.25\n2024/01/01 00:00:01.000, 57.00 W, 3"),
    "# time_ms,temp_c\n0,40.5\n500,41\n1000,42.25\n1500,4",
    "timeMs,i7-9700K temp\n0,40.5\n500,41\n1000,42.25\n",
    ("Started,2024-01-02 "
     "10:00:00,Ambient,22\ntimestamp,temp\n1700000000000,40.5\n1700000000500,41\n1700000001000,42."
     "25\n"),
    "timestamp;temperature.gpu\n59:59,5;40,5\n00:00,0;41\n00:00,5;42,25\n",
    "7/14/2023 12:59:59.5 PM,40.5\n7/14/2023 1:00:00 PM,41\n7/14/2023 1:00:00.5 PM,42.25\n",
    "2023-07-14T10:10:26Z,40.5\n2023-07-14T10:10:26.5Z,41\n2023-07-14T10:10:27Z,42.25\n",
};

TEST(TraceReader, ReadsOneTraceHoweverItWasSaved) {
  for (const std::string& text : kOneTrace) {
    SCOPED_TRACE(text);
    std::vector<double> found;
    const TemperatureLog trace = parse_temperature_log(text, "");
    for (const HeatSample& sample : trace.runs.at(0).samples)
      found.insert(found.end(), {sample.time_s, sample.temperature_c});
    EXPECT_EQ(found, (std::vector<double>{0, 40.5, 0.5, 41, 1, 42.25}));
  }
}

TEST(TraceReader, KeepsGpusApartAndTakesANamedColumn) {
  const std::string text =
      "timestamp, index, temperature.gpu, temperature.memory\n"
      "10:00:00, 0, 40, 1\n10:00:00, 1, 70, 2\n10:00:01, 0, 41, 3\n10:00:01, 1, 71, 4\n";
  const TemperatureLog trace = parse_temperature_log(text, "");
  ASSERT_EQ(trace.runs.size(), 2U);
  EXPECT_EQ(trace.runs[1].samples[1].temperature_c, 71);
  EXPECT_EQ(parse_temperature_log(text, "temperature.memory").runs[0].samples[1].temperature_c, 3);
}

TEST(TraceReader, NoticesGpusThatNothingTellsApart) {
  std::string text = "timestamp, temperature.gpu\n";
  for (int i = 0; i < 40; ++i) text += std::to_string(i / 2) + (i % 2 == 0 ? ", 40\n" : ", 48\n");
  EXPECT_THROW(parse_temperature_log(text, ""), InputError);
}

TEST(TraceReader, CountsTimeFromTheFirstRowAndKnowsASpreadsheetsDays) {
  const TemperatureLog trace =
      parse_temperature_log("45000.5,N/A\n45000.5001,40\n45000.5002,41\n", "");
  EXPECT_NEAR(trace.runs.at(0).samples.at(0).time_s, 8.64, 1e-5);
  EXPECT_EQ(trace.warnings.size(), 1U);
  EXPECT_EQ(parse_temperature_log("10:00,40\n10:01,41\n", "").warnings.size(), 1U);
}

TEST(TraceReader, RefusesWhatItWouldHaveToGuess) {
  for (const auto& [text, cause] : {
           std::pair{"hello\n", "no row has"},
           {"0,1,57,6\n0,2,57,7\n", "4 columns"},
           {"time,cpu temp,gpu temp\n0,1,2\n", "--sensor"},
           {"timestamp, power.draw [W]\n10:00:00, 56\n", "not a temperature"},
           {"time,temp (F)\n0,100\n", "not a temperature"},
           {"temperature.gpu, fan\n40, 56\n", "no column of times"},
           {"0,40\n1,4o\n2,42\n", "line 2: '4o'"},
           {"0,4o\n1,41\n2,42\n", "line 1: '4o'"},
           {"time,temp\ns,°F\n0,100\n", "not a temperature"},
           {"\"1,000\",40.5\n\"1,010\",41\n", "thousands mark"},
           {"2024/01/01 10:00:00,40\n2024/01/03 10:00:01,41\n", "another day"},
           {"0,40\n2,41\n1,42\n", "line 3"},
           {"0,400\n1,410\n", "from -40 to 150"},
       }) {
    try {
      parse_temperature_log(text, "");
      ADD_FAILURE() << text;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
}

TEST(TraceReader, GivesOrderedPlausibleSamplesOrRefuses) {
  std::mt19937 random(7);
  const std::string letters = ",;:.\"\n\t -e09/[#";
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text = kOneTrace[random() % kOneTrace.size()];
    for (int edit = 0; edit < 3; ++edit)
      text.replace(random() % text.size(), random() % 3, 1, letters[random() % letters.size()]);
    try {
      for (const HeatRun& run : parse_temperature_log(text, "").runs) {
        EXPECT_TRUE(std::ranges::is_sorted(run.samples, {}, &HeatSample::time_s)) << text;
        EXPECT_TRUE(
            std::ranges::all_of(run.samples, is_plausible_temperature, &HeatSample::temperature_c));
      }
    } catch (const InputError&) {
      continue;
    }
  }
}

}  // namespace
}  // namespace bench::logs
