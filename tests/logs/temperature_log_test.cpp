#include "logs/temperature_log.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <ctime>
#include <functional>
#include <random>

#include "text/parse.hpp"
#include "text/strings.hpp"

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
    ("2023-10-29T02:59:59.5+02:00,40.5\n2023-10-29T02:00:00+01:00,41\n"
     "2023-10-29T02:00:00.5+01:00,42.25\n"),
    ("Sun Dec 31 23:59:59.5 CET 2023 40.5\nMon Jan 1 00:00:00 CET 2024 41\n"
     "Mon Jan 1 00:00:00.5 CET 2024 42.25\n"),
    "31 déc. 2023 23:59:59,5;40,5\n1 janv. 2024 00:00:00;41\n1 janv. 2024 00:00:00,5;42,25\n",
    ("[2024-03-09 10:00:00] Temp: 104.9 F\n[2024-03-09 10:00:00.5] Temp: 105.8 F\n"
     "[2024-03-09 10:00:01] Temp: 108.05 F\n"),
    "time (s) temp (K)\n0 313.65\n0.5 314.15\n1 315.4\n",
    "0,5 40,5\n1,0 41,0\n1,5 42,25\n",
    "t=0s,a=1,temp=40.5\nt=500ms,temp=41,a=1\nt=1s,a=1,temp=42.25\n",
    "Time (milli seconds),tempf\n-,-\n0,104.9\n200,#DIV/0!\n500,105.8\n1000,108.05\n",
    "time_ms,tempf\nint,float\n0,104.9\n500,105.8\n1000,108.05\n",
    "latency (ms),Zeit (ms),temp\n9,0,40.5\n7,500,41\n8,1000,42.25\n",
    "frame time,temp,time\n9,40.5,0\n7,41,0.5\n8,42.25,1\n",
    "Sample time (ms),500\nZeit,Wert\n0,40.5\n0.5,41\n1,42.25\n",
    "\"A stray quote\ntime,temp\r\r\n0,40.5\r\r\n0.5,41\r\r\n1,42.25\r\r\n",
    "20240309T235959.5,40.5\n20240310T000000,41\n20240310T000000.5,42.25\n",
};

TEST(TraceReader, ReadsOneTraceHoweverItWasSaved) {
  for (const std::string& text : kOneTrace) {
    SCOPED_TRACE(text);
    std::vector<double> found;
    const TemperatureLog trace = parse_temperature_log(text, {});
    for (const HeatSample& sample : trace.runs.at(0).samples)
      found.insert(found.end(), {sample.time_s, sample.temperature_c});
    const std::vector<double> right{0, 40.5, 0.5, 41, 1, 42.25};
    ASSERT_EQ(found.size(), right.size());
    for (std::size_t i = 0; i < right.size(); ++i) EXPECT_NEAR(found[i], right[i], 1e-9);
  }
}

TEST(TraceReader, KeepsGpusApartAndTakesANamedColumn) {
  const std::string text =
      "timestamp, index, temperature.gpu, temperature.memory\n"
      "10:00:00, 0, 40, 1\n10:00:00, 1, 70, 2\n10:00:01, 0, 41, 3\n10:00:01, 1, 71, 4\n";
  const TemperatureLog trace = parse_temperature_log(text, {});
  ASSERT_EQ(trace.runs.size(), 2U);
  EXPECT_EQ(trace.runs[1].samples[1].temperature_c, 71);
  EXPECT_EQ(parse_temperature_log(text, {.sensor = "temperature.memory"})
                .runs[0]
                .samples[1]
                .temperature_c,
            3);
}

TEST(TraceReader, NoticesGpusThatNothingTellsApart) {
  std::string text = "timestamp, temperature.gpu\n";
  for (int i = 0; i < 40; ++i) text += std::to_string(i / 2) + (i % 2 == 0 ? ", 40\n" : ", 48\n");
  EXPECT_THROW(parse_temperature_log(text, {}), InputError);
}

TEST(TraceReader, CountsTimeFromTheFirstRowAndKnowsASpreadsheetsDays) {
  const TemperatureLog trace =
      parse_temperature_log("45000.5,N/A\n45000.5001,40\n45000.5002,41\n", {});
  EXPECT_NEAR(trace.runs.at(0).samples.at(0).time_s, 8.64, 1e-5);
  EXPECT_EQ(trace.warnings.size(), 1U);
}

TEST(TraceReader, WarnsOfEveryRowOfDataThatItLeavesOut) {
  for (const char* text :
       {"x0,40\n1,41\n2,42\n", "time,temp\n0x,40\n1,41\n2,42\n", "0,40\nsensor lost\n2,42\n",
        "0,40\n1,ERR!\n2,42\n", "0,40\n1,41\n2o,42\n", "time fan temp\n0 9 40\n1 41\n2 9 42\n"}) {
    const TemperatureLog log = parse_temperature_log(text, {});
    EXPECT_EQ(log.runs.at(0).samples.size(), 2U) << text;
    ASSERT_EQ(log.warnings.size(), 1U) << text;
    EXPECT_TRUE(log.warnings[0].starts_with("left out 1 row")) << text;
  }
  EXPECT_TRUE(
      parse_temperature_log("Log\nt,temp\n0,40\nt,temp\n1,41\nMean,40.5\n", {}).warnings.empty());
}

TEST(TraceReader, AnEmptyPhaseContinuesTheOneAbove) {
  const TemperatureLog log =
      parse_temperature_log("time,temp,phase\n0,40,Load\n1,41,\n2,40,cool\n", {});
  EXPECT_EQ(log.runs.at(0).samples.at(1).phase, Phase::load);
}

TEST(TraceReader, RefusesWhatItWouldHaveToGuess) {
  for (const auto& [text, cause] : {
           std::pair{"hello\n", "no row has"},
           {"0,1,57,6\n0,2,57,7\n", "4 columns"},
           {"time,cpu temp,gpu temp\n0,1,2\n", "--sensor"},
           {"timestamp, power.draw [W]\n10:00:00, 56\n", "not a temperature"},
           {"10:00,40\n10:01,41\n", "%H:%M or %M:%S"},
           {"time,temp\n0,40\n250,41\n500,42\n", "--time-format ns"},
           {"time (ticks),temp\n0,40\n1,41\n", "no known unit"},
           {"time,temp\n140030,40\n140050,41\n140110,42\n140130,43\n", "%H%M%S"},
           {"2024/01/01 23:59:59,40\n2024/01/03 00:00:01,41\n", "another day"},
           {"temperature.gpu, fan\n40, 56\n", "no column of times"},
           {"0,40\n1,4o\n2,42\n", "line 2: '4o'"},
           {"0,4o\n1,41\n2,42\n", "line 1: '4o'"},
           {"time,temp\n0,40 C\n1,100 F\n2,41 C\n", "line 3: '100 F'"},
           {"\"1,000\",40.5\n\"1,010\",41\n", "thousands mark"},
           {"2024/01/01 10:00:00,40\n2024/01/03 10:00:01,41\n", "another day"},
           {"0,40\n2,41\n1,42\n", "line 3"},
           {"0,400\n1,410\n", "from -40 to 150"},
       }) {
    try {
      parse_temperature_log(text, {});
      ADD_FAILURE() << text;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
}

// A log with its separator, its spellings and its other columns drawn at random.
class MadeUpLog {
 public:
  explicit MadeUpLog(unsigned seed) : random_(seed) {}

  std::string write(const std::vector<HeatSample>& samples) {
    const std::string separator = one_of<std::string>({",", ", ", ";", "\t", " | ", "  "});
    const bool has_decimal_comma = separator[0] != ',' && random_() % 2 == 0;
    std::vector<Field> fields{time_field(), temperature_field()};
    for (const Field& other : other_fields()) {
      if (random_() % 2 == 0) fields.push_back(other);
    }
    std::ranges::shuffle(fields, random_);
    const std::string quote = separator != "  " && random_() % 3 == 0 ? "\"" : "";
    const std::string end = one_of<std::string>({"\n", "\r\n", "\n\n"});
    const auto line = [&](const std::function<std::string(const Field&)>& text_of) {
      std::vector<std::string> texts;
      texts.reserve(fields.size());
      for (const Field& field : fields)
        texts.push_back(fmt::format("{0}{1}{0}", quote, text_of(field)));
      return join(texts, separator) + end;
    };
    std::string text = one_of<std::string>({"", "Overnight\n", "# made by a logger, version 2\n"});
    text += line([](const Field& field) { return field.name; });
    for (const HeatSample& sample : samples) {
      text += line([&](const Field& field) {
        return replace_all(field.text(sample), ".", has_decimal_comma ? "," : ".");
      });
    }
    return text + one_of<std::string>({"", "Done\n"});
  }

 private:
  struct Field {
    std::string name;
    std::function<std::string(const HeatSample&)> text;
  };

  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }

  static Field scaled(const char* name, const char* format, double HeatSample::*value,
                      double factor, double offset = 0) {
    return {name, [=](const HeatSample& sample) {
              return fmt::format(fmt::runtime(format), sample.*value * factor + offset);
            }};
  }

  // It passes midnight at the end of a year.
  static Field clock(const char* name, const char* format) {
    return {name, [=](const HeatSample& sample) {
              const std::time_t time = 1'704'067'190 + std::lround(sample.time_s);
              std::array<char, 64> text{};
              std::strftime(text.data(), text.size(), format, std::gmtime(&time));
              return std::string(text.data());
            }};
  }

  Field time_field() {
    constexpr auto kTime = &HeatSample::time_s;
    return one_of<Field>(
        {scaled("Time", "{:.1f}", kTime, 1), scaled("TIME_MS", "{:.0f}", kTime, 1e3),
         scaled("Elapsed(Mins)", "{:.9f}", kTime, 1.0 / 60),
         scaled("timestamp", "{:.0f}", kTime, 1e3, 1.7e12), clock("when", "%FT%TZ"),
         clock("Date", "%d/%m/%Y %T"), clock("at", "%m/%d/%y %r"),
         clock("date", "%a %b %d %T UTC %Y"), clock("stamp", "%Y%m%d%H%M%S"), clock("Time", "%T")});
  }

  Field temperature_field() {
    constexpr auto kDegrees = &HeatSample::temperature_c;
    return one_of<Field>(
        {scaled("temp", "{:.2f}", kDegrees, 1), scaled("CPU[°C]", "{:.2f}", kDegrees, 1),
         scaled("value", "{:.2f}°C", kDegrees, 1), scaled("reading", "temp={:.2f}'C", kDegrees, 1),
         scaled("Temperature", "{:.0f}", kDegrees, 1e3),
         scaled("tempF", "{:.4f}", kDegrees, 1.8, 32)});
  }

  static std::vector<Field> other_fields() {
    return {scaled("load", "{:.0f}%", &HeatSample::temperature_c, 1),
            scaled("power[W]", "{:.1f}", &HeatSample::temperature_c, 3),
            scaled("Index", "{:.0f}", &HeatSample::time_s, 0.5),
            {"state", [](const HeatSample&) { return "busy"; }},
            {"fan", [](const HeatSample&) { return "N/A"; }}};
  }

  std::mt19937 random_;
};

TEST(TraceReader, ReadsTheSameSamplesHoweverALogIsLaidOut) {
  std::vector<HeatSample> samples(30);
  for (int i = 0; i < std::ssize(samples); ++i) samples[i] = {2.0 * i, 40 + 0.75 * i};
  for (unsigned seed = 0; seed < 300; ++seed) {
    const std::string text = MadeUpLog(seed).write(samples);
    SCOPED_TRACE(text.substr(0, 300));
    TemperatureLog log;
    ASSERT_NO_THROW(log = parse_temperature_log(text, {}));
    EXPECT_TRUE(log.warnings.empty());
    ASSERT_EQ(log.runs.at(0).samples.size(), samples.size());
    for (std::size_t i = 0; i < samples.size(); ++i) {
      ASSERT_NEAR(log.runs[0].samples[i].time_s, samples[i].time_s, 1e-6);
      ASSERT_NEAR(log.runs[0].samples[i].temperature_c, samples[i].temperature_c, 1e-6);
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
      for (const HeatRun& run : parse_temperature_log(text, {}).runs) {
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
