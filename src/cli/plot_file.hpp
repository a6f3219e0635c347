#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/paths.hpp"
#include "render/chart/picture_format.hpp"

namespace bench::cli {

/// `--plot`, for a command that draws `what`.
Option plot_option(const std::string& what);

/// The file that `--plot` names, in the format that its extension gives.
class PlotFile {
 public:
  /// If the option was given, adds its file to `paths` and checks them. So that no measuring is
  /// wasted, it also throws now: `InputError` for an unknown extension, and `UnavailableError` for
  /// a missing library.
  static std::optional<PlotFile> from(const Arguments& arguments, Paths& paths);

  /// If there are no figures, it warns and leaves the file alone. If there are too many for one
  /// page, it draws the first of them and says so.
  void draw(const std::vector<render::Figure>& figures) const;

 private:
  PlotFile(OutputFile file, render::PictureFormat format)
      : file_(std::move(file)), format_(format) {}

  OutputFile file_;
  render::PictureFormat format_;
};

/// The files of `--out` and `--plot`.
struct OutAndPlot {
  std::optional<OutputFile> out;
  std::optional<PlotFile> plot;
};

/// For a command that writes no other files, apart from its workload's arrays. It throws as
/// `PlotFile::from` and `Paths::check` do.
OutAndPlot checked_files(const Arguments& arguments, const Description& workload);

}  // namespace bench::cli
