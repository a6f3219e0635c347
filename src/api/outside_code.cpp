#include "bench/outside_code.hpp"

#include "bench/workload.hpp"

namespace bench {

ArrayViews views_of(const Problem& problem, Context& context, std::int64_t index) {
  ArrayViews views;
  for (const ArraySpec& array : problem.arrays) {
    if (!array.is_on_device()) continue;
    Shape shape = array.shape;
    if (array.sliced && shape.front() % problem.cycle != 0) shape = {product(shape)};
    if (array.sliced) shape.front() /= problem.cycle;
    const void* data = visit_dtype(array.dtype, [&]<class T>(T) -> const void* {
      const T* first =
          is_written(array.role) ? context.output<T>(array.name) : context.input<T>(array.name);
      return first + (array.sliced ? index * product(shape) : 0);
    });
    views.push_back({array.name, array.dtype, shape, array.role, data});
  }
  return views;
}

ArrayViews keep_weights(Arrays&& weights, Context& context) {
  ArrayViews views;
  for (auto& [name, array] : weights) {
    views.push_back(
        {.name = name, .shape = array.shape(), .role = Role::constant, .group = "weights"});
    views.back().data = context.keep<float>(std::move(array));
  }
  return views;
}

Kernel bind_each_run(const Problem& problem, const Params& params, Context& context,
                     OutsideCode& code, const ArrayViews& more) {
  std::vector<std::function<void()>> runs;
  for (std::int64_t index = 0; index < problem.cycle; ++index) {
    ArrayViews views = views_of(problem, context, index);
    views.insert(views.end(), more.begin(), more.end());
    runs.push_back(code.bind(views, params));
  }
  return [runs](Call& call) { runs[call.index()](); };
}

Kernel Workload::prepare_outside(const Case& task, Context& context, OutsideCode& code) const {
  const Problem declared = problem(task);
  for (const ArraySpec& array : declared.arrays) {
    if (array.role == Role::source)
      throw ImpossibleCase("the workload does not offer its array " + array.name +
                           " to other code");
  }
  return bind_each_run(declared, task.params, context, code);
}

}  // namespace bench
