#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings.hpp"

namespace batten::python {
namespace {

using detail::AnyView;
using detail::image::ImageRecipe;

/// A shorter edge has no width.
void construct_recipe(ImageRecipe* recipe, Index height, std::optional<Index> width,
                      std::optional<Index> max_size, std::string_view like,
                      std::optional<std::string_view> filter, bool alpha,
                      std::optional<std::array<double, 4>> box, std::optional<double> reducing_gap,
                      std::optional<bool> channels_first) {
  ResizeOptions options{.like = parse_resize_like(like),
                        .alpha = alpha,
                        .reducing_gap = reducing_gap,
                        .channels_first = channels_first};
  if (filter) options.filter = parse_resize_filter(options.like, *filter);
  if (box) options.box = ImageBox{(*box)[0], (*box)[1], (*box)[2], (*box)[3]};
  new (recipe)
      ImageRecipe(width ? TargetSize(height, *width) : ShorterEdge{height, max_size}, options);
}

void add_preprocessing(ImageRecipe& recipe, std::optional<std::array<Index, 2>> crop,
                       bool rounds_down, bool swap_rb, double scale, nb::handle mean,
                       nb::handle deviation, bool v2) {
  PreprocessOptions& options = recipe.preprocess.emplace();
  if (crop) options.crop = ImageSize{(*crop)[0], (*crop)[1]};
  options.crop_rounding = rounds_down ? CropRounding::down : CropRounding::even;
  options.swap_rb = swap_rb;
  options.scale = scale;
  options.mean = per_axis<double>(mean);
  options.std = per_axis<double>(deviation);
  options.v2 = v2;
}

void apply_recipe(const Executor& executor, const AnyView& images, const AnyView& output,
                  const ImageRecipe& recipe) {
  detail::image::apply_recipe(executor, {{images}, false}, recipe, {{output}, false});
}

/// There is an output for each image if `to_list`, and otherwise one that holds them all.
void apply_recipe_to_list(const Executor& executor, std::vector<AnyView> images,
                          std::vector<AnyView> outputs, bool to_list, const ImageRecipe& recipe) {
  detail::image::apply_recipe(executor, {std::move(images), true}, recipe,
                              {std::move(outputs), to_list});
}

}  // namespace

void bind_image(nb::module_& module) {
  const auto optional = nb::arg().none();
  nb::class_<ImageRecipe>(module, "ImageRecipe")
      .def("__init__", &construct_recipe, nb::arg(), optional, optional, nb::arg(), optional,
           nb::arg(), optional, optional, optional)
      .def("add_preprocessing", &add_preprocessing, optional, nb::arg(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg(), nb::arg())
      .def("result_shape", [](const ImageRecipe& recipe, const AnyView& images) {
        return to_tuple(detail::image::result_shape(images.shape, recipe));
      });
  module.def("apply_recipe", &apply_recipe, Released());
  module.def("apply_recipe_to_list", &apply_recipe_to_list, Released());
}

}  // namespace batten::python
