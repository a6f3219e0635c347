#include "cli/plot_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "bench/errors.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "text/strings.hpp"

namespace bench::cli {
namespace {

// A name without an extension, such as that of a pipe, gets SVG.
render::PictureFormat picture_format_of(const std::string& path) {
  const std::string file = std::filesystem::path(path).filename();
  const std::string extension = lower_case(file.substr(std::min(file.rfind('.'), file.size())));
  if (extension.empty()) return render::PictureFormat::svg;
  for (const std::string& name : names_of<render::PictureFormat>()) {
    if (extension == "." + name) return from_name<render::PictureFormat>(name);
  }
  throw InputError(
      fmt::format("--plot: cannot write a {} file; end the name of '{}' in .svg, .png or .pdf",
                  extension, path));
}

}  // namespace

Option plot_option(const std::string& what) {
  return {.name = "plot",
          .value_name = "FILE",
          .help = "Draw " + what + " as .svg, .png or .pdf",
          .group = "Output",
          .yields_to_parameter = true};
}

std::optional<PlotFile> PlotFile::from(const Arguments& arguments, Paths& paths) {
  std::optional<OutputFile> file = paths.writes(arguments, "plot");
  if (!file) return std::nullopt;
  paths.check();
  const render::PictureFormat format = picture_format_of(file->path());
  render::require_libraries_for(format);
  return PlotFile(std::move(*file), format);
}

void PlotFile::draw(const std::vector<render::Figure>& figures) const {
  constexpr std::size_t kMostFigures = 24;
  if (figures.empty())
    return report_warning("there is nothing to draw, so " + file_.path() + " was not written");
  const std::size_t drawn = std::min(figures.size(), kMostFigures);
  file_.write(render::encode_picture(render::lay_out(std::span(figures).first(drawn)), format_));
  if (drawn < figures.size()) {
    report_note(fmt::format("{} has the first {} of {} charts; 'bench report' draws more",
                            file_.path(), drawn, figures.size()));
  }
}

OutAndPlot checked_files(const Arguments& arguments, const Description& workload) {
  Paths paths;
  paths.add_arrays(workload, arguments);
  OutAndPlot files{paths.writes(arguments, "out"),
                   PlotFile::from(without_parameters(workload, arguments), paths)};
  paths.check();
  return files;
}

}  // namespace bench::cli
