#include "workloads/registry.hpp"

#include <set>
#include <stdexcept>

#include "workloads/cnn/cnn.hpp"
#include "workloads/curvature/curvature.hpp"
#include "workloads/decay/decay.hpp"
#include "workloads/matmul/matmul.hpp"
#include "workloads/precoding/precoding.hpp"
#include "workloads/spikes/spikes.hpp"

namespace bench::workloads {

Workloads registered(const Workloads& own) {
  Workloads all{
      std::make_shared<Decay>(),     std::make_shared<Spikes>(), std::make_shared<Precoding>(),
      std::make_shared<Curvature>(), std::make_shared<Matmul>(), std::make_shared<cnn::Cnn>(),
  };
  all.insert(all.end(), own.begin(), own.end());
  std::set<std::string> names;
  for (const auto& workload : all) {
    const std::string name = workload->describe().name;
    if (!names.insert(name).second) throw std::logic_error("two workloads are called " + name);
  }
  return all;
}

}  // namespace bench::workloads
