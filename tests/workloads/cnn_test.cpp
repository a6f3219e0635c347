#include "workloads/cnn/cnn.hpp"

#include <numeric>
#include <set>

#include "kernels/common/cpu_onednn_names.hpp"
#include "kernels/gemm/cpu.hpp"
#include "model/append.hpp"
#include "support/workload_test.hpp"
#include "workloads/cnn/layer_plans.hpp"
#include "workloads/cnn/reference.hpp"
#include "workloads/cnn/schedule.hpp"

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
  if (testing::kSlowBuild) GTEST_SKIP() << "too slow under a sanitizer or an emulator";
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

// Computes the reference for each set of images only once. It serves one model and seed.
class RememberingCnn : public Cnn {
 public:
  void verify(const Case& task, Verifier& verifier) const override {
    const Array& images = verifier.input("images");
    const auto [entry, is_new] = logits_.try_emplace({images.data<float>()[0], images.size()});
    if (is_new) {
      const Network network =
          network_for(task.params.text("model"), static_cast<int>(images.shape()[2]),
                      static_cast<int>(images.shape()[3]));
      const ReferenceNetwork reference(network, random_state_dict(network, task.seed));
      for (std::int64_t i = 0; i < images.shape()[0]; ++i)
        append(reference.run(images, i), entry->second);
    }
    verifier.expect("logits", 0, entry->second);
  }

 private:
  mutable std::map<std::pair<float, std::int64_t>, std::vector<double>> logits_;
};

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

  void check_every_candidate(const std::string& model, const char* batch) {
    if (!on_gpu()) GTEST_SKIP() << "too slow on a CPU";
    const RememberingCnn remembering;
    for (const char* precision : {"split", "fp16", "bf16"})
      expect_every_candidate_ok(remembering,
                                {{"model", model}, {"batch", batch}, {"precision", precision}});
  }

  Cnn cnn;
};

TEST_P(CnnWorkload, MatchesPyTorch) {
  method.verify = false;
  for (const std::string& model : models())
    check_golden(cnn, "cnn-" + model, {{"model", model}}, 1e-4);
}

TEST_P(CnnWorkload, TheBaselineIsOneDnnsUnlessThatHasOnlyReferenceCode) {
  if (on_gpu()) GTEST_SKIP() << "a GPU does not use oneDNN";
  const Result result = expect_ok(cnn, {{"model", "mobilenet"}, {"size", "9"}}, Impl::baseline);
  const bool suffices = kernels::cpu::onednn::kGeneratesGemm;
  EXPECT_EQ(std::get<std::string>(result.metrics.at("layout")),
            suffices ? "planar" : "interleaved");
  EXPECT_EQ(std::get<std::string>(result.metrics.at("algorithm")).ends_with("ours"), !suffices);
}

// Whatever oneDNN lacks on this CPU, the interleaved layout remains.
TEST(CnnNetworks, HaveAPlanForEveryLayerOnACpu) {
  const LayerLibrary library(DeviceKind::cpu, nullptr);
  for (const std::string& model : model_names()) {
    const Network network = network_for(model, usual_image_size(model), usual_image_size(model));
    kernels::LayerSetting setting{.layout = kernels::Layout::interleaved,
                                  .workspace_bytes = Schedule::kBaselineWorkspaceBytes};
    for (const NetworkNode& node : unfused(network))
      EXPECT_EQ(library.plans(node.layer, setting, {}).size(), 1) << model << " " << node.name;
    setting.tuned = setting.in_lanes = true;
    setting.workspace_bytes = Schedule::kLaneWorkspaceBytes;
    for (const NetworkNode& node : network)
      EXPECT_FALSE(library.plans(node.layer, setting, {}).empty()) << model << " " << node.name;
  }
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

// These images are large enough for the early layers to take them in smaller groups.
TEST_P(CnnWorkload, EveryCandidatePassesInStages) {
  if (on_gpu()) GTEST_SKIP() << "a GPU takes the whole batch through each layer";
  if (testing::kSlowBuild) GTEST_SKIP() << "too slow under a sanitizer or an emulator";
  info.usable_threads = 2;  // More threads would take larger groups.
  for (const auto& [model, batch] :
       {std::pair{"mobilenet", 3}, {"mobilenet", 4}, {"resnet50", 2}, {"alexnet", 2}}) {
    const testing::Flags flags{{"model", model}, {"batch", std::to_string(batch)}, {"size", "160"}};
    const CaseSpec spec = spec_for(cnn, request_for(flags));
    const Schedule schedule(spec.task(), network_for(model, 160, 160));
    ASSERT_LT(schedule.images_at_once.front(), schedule.images_at_once.back());
    ASSERT_EQ(schedule.lane_nodes > 0, batch % 2 == 0) << "lanes need equal shares";
    expect_every_candidate_ok(RememberingCnn(), flags);
  }
}

TEST_P(CnnWorkload, SaysWhichArithmeticRan) {
  const bool has_bf16 = on_gpu() || kernels::cpu::has_bf16();
  method.choices = {99};  // The last candidates are those with the least precision.
  for (const std::string& model : models()) {
    for (const std::string precision : {"split", "fp16", "bf16"}) {
      if (!has_bf16 && model != "mobilenet") continue;
      const Result result = expect_ok(
          cnn,
          {{"model", model}, {"size", model == "alexnet" ? "67" : "9"}, {"precision", precision}});
      if (on_gpu() && info.compute_capability < "8") continue;
      const bool has_mode = on_gpu() || (precision == "bf16" && has_bf16);
      EXPECT_EQ(std::get<std::string>(result.metrics.at("arithmetic")),
                has_mode ? precision : "fp32");
      if (!on_gpu()) continue;
      EXPECT_GT(std::get<std::int64_t>(result.metrics.at("fused_pairs")), 0) << model;
    }
  }
}

TEST(CnnNetworks, TheFirstValueBeyondALimitIsNamed) {
  const Network network = network_for("mobilenet", 4, 4);
  Arrays state = random_state_dict(network, 0);
  Array images(DType::float32, {2, kImageChannels, 4, 4});
  Random(0, "images").fill(images, -1, 1);
  const auto place = [&](double limit) {
    return first_value_beyond(limit, network, state, images).value_or(Excess{}).place;
  };
  EXPECT_EQ(place(6), "");
  images.data<float>()[images.size() - 1] = 5;
  state.at("bn1.bias").data<float>()[3] = 100;
  EXPECT_EQ(place(5.5), "the output of conv_stem");
  state.at("classifier.weight").data<float>()[7] = -7;
  EXPECT_EQ(place(6), "the weights of classifier");
  EXPECT_EQ(place(4), "the images");
}

TEST_P(CnnWorkload, PassesAtFullSize) {
  if (!on_gpu()) GTEST_SKIP() << "too slow on a CPU";
  for (const std::string& model : models()) {
    for (const char* batch : {"1", "3", "32"}) {
      for (const Impl impl : impls()) expect_ok(cnn, {{"model", model}, {"batch", batch}}, impl);
    }
    for (const char* precision : {"split", "tf32", "fp16", "bf16"})
      expect_ok(cnn, {{"model", model}, {"batch", "3"}, {"precision", precision}});
  }
}

// Each of these takes a minute or two, and they can run side by side.
TEST_P(CnnWorkload, DISABLED_EveryCandidateForAlexNetAt1) { check_every_candidate("alexnet", "1"); }
TEST_P(CnnWorkload, DISABLED_EveryCandidateForAlexNetAt3) { check_every_candidate("alexnet", "3"); }
TEST_P(CnnWorkload, DISABLED_EveryCandidateForAlexNetAt32) {
  check_every_candidate("alexnet", "32");
}
TEST_P(CnnWorkload, DISABLED_EveryCandidateForMobileNetAt1) {
  check_every_candidate("mobilenet", "1");
}
TEST_P(CnnWorkload, DISABLED_EveryCandidateForMobileNetAt3) {
  check_every_candidate("mobilenet", "3");
}
TEST_P(CnnWorkload, DISABLED_EveryCandidateForMobileNetAt32) {
  check_every_candidate("mobilenet", "32");
}
TEST_P(CnnWorkload, DISABLED_EveryCandidateForResNetAt1) { check_every_candidate("resnet50", "1"); }
TEST_P(CnnWorkload, DISABLED_EveryCandidateForResNetAt3) { check_every_candidate("resnet50", "3"); }
TEST_P(CnnWorkload, DISABLED_EveryCandidateForResNetAt32) {
  check_every_candidate("resnet50", "32");
}

BENCH_ON_EACH_DEVICE(CnnWorkload);

}  // namespace
}  // namespace bench::workloads::cnn
