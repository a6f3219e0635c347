#include "workloads/cnn/cnn.hpp"

#include <numeric>
#include <set>

#include "support/workload_test.hpp"
#include "workloads/cnn/layer_plans.hpp"
#include "workloads/cnn/reference.hpp"

namespace bench::workloads::cnn {
namespace {

TEST(CnnNetworks, HaveThePublishedMultiplyAdds) {
  for (const auto& [model, count] : {std::pair<const char*, std::int64_t>{"alexnet", 724'406'816},
                                     {"mobilenet", 568'740'352},
                                     {"resnet50", 4'089'184'256}}) {
    const Network network = network_for(model, usual_image_size(model), usual_image_size(model));
    EXPECT_EQ(multiply_adds(network), count) << model;
    EXPECT_EQ(multiply_adds(unfused(network)), count) << model;
  }
}

TEST(CnnNetworks, SeededWeightsKeepUnitScaleAndTellImagesApart) {
  if (testing::kSlowBuild) GTEST_SKIP() << "too slow under a sanitizer";
  for (const std::string& model : model_names()) {
    const Network network = network_for(model, 67, 67);
    const Arrays state = random_state_dict(network, 0);
    Array images(DType::float32, {2, kImageChannels, 67, 67});
    Cnn().generate({}, "images", Random(0, "images"), images);
    for (const std::size_t depth : {std::size_t{1}, network.size() / 2, network.size()}) {
      const ReferenceNetwork front(
          Network(network.begin(), network.begin() + static_cast<int>(depth)), state);
      const std::vector<double> first = front.run(images, 0);
      const double mean_square =
          std::inner_product(first.begin(), first.end(), first.begin(), 0.0) /
          static_cast<double>(first.size());
      EXPECT_NEAR(std::log10(mean_square) / 2, 0, 0.7) << model << " " << depth;
      EXPECT_GT(testing::relative_error(front.run(images, 1).data(), first), 0.05)
          << model << " " << depth;
    }
  }
}

class CnnWorkload : public testing::WorkloadTest {
 protected:
  void SetUp() override {
    WorkloadTest::SetUp();
    if (IsSkipped()) return;
    method.stopping = {0, 1};
    try {
      const LayerLibrary library(GetParam(), device->stream());
    } catch (const UnavailableError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static std::vector<std::string> models() {
    return testing::kSlowBuild ? std::vector<std::string>{"mobilenet"} : model_names();
  }

  Cnn cnn;
};

TEST_P(CnnWorkload, MatchesPyTorch) {
  method.verify = false;
  for (const std::string& model : models())
    check_golden(cnn, "cnn-" + model, {{"model", model}}, 1e-4);
}

// The last choice is the layout's.
TEST_P(CnnWorkload, PassesInEitherLayout) {
  for (const std::string& model : models()) {
    std::set<std::string> layouts;
    for (const std::int64_t choice : {0, 99}) {
      method.choices = {choice};
      const Result result = expect_ok(
          cnn, {{"model", model}, {"size", model == "alexnet" ? "83" : "9"}, {"batch", "3"}});
      EXPECT_EQ(result.checks.size(), 2);
      layouts.insert(std::get<std::string>(result.metrics.at("layout")));
    }
    if (on_gpu()) {
      EXPECT_EQ(layouts, (std::set<std::string>{"interleaved", "planar"}));
    }
  }
}

TEST_P(CnnWorkload, PassesAtFullSize) {
  if (!on_gpu()) GTEST_SKIP() << "too slow on a CPU";
  for (const std::string& model : models()) {
    for (const char* batch : {"1", "3", "32"}) {
      for (const Impl impl : impls()) expect_ok(cnn, {{"model", model}, {"batch", batch}}, impl);
    }
    expect_ok(cnn, {{"model", model}, {"batch", "3"}, {"precision", "tf32"}});
  }
}

BENCH_ON_EACH_DEVICE(CnnWorkload);

}  // namespace
}  // namespace bench::workloads::cnn
