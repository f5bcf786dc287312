// Resizing and preprocessing batches of images into existing outputs.
#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

#include "harness.hpp"

namespace batten::bench {
namespace {

struct Workload {
  Index count;
  ImageSize from;
  ImageSize to;
  Index channels = 3;

  [[nodiscard]] Shape shape(const ImageSize& size) const {
    return {executor().is_cuda() ? count : 1, size.height, size.width, channels};
  }

  [[nodiscard]] std::string name() const {
    std::ostringstream text;
    text << shape(from)[0] << 'x' << from.height << 'x' << from.width << 'x' << channels << '/'
         << to.height << 'x' << to.width;
    return text.str();
  }
};

template <class T = std::uint8_t>
void add_resize(const Workload& work, const std::string& like, const std::string& filter,
                bool alpha = false) {
  ResizeOptions options{.like = parse_resize_like(like), .alpha = alpha};
  options.filter = parse_resize_filter(options.like, filter);
  const std::string type = detail::name_of(detail::element_type_of<T>());
  add("resize/" + work.name() + '/' + type + '/' + like + '/' + filter + (alpha ? "/alpha" : ""),
      [=](benchmark::State& state) {
        const Array<T> images = noise<T>(work.shape(work.from));
        Array<T> output(executor(), work.shape(work.to));
        measure(state, bytes_of(images, output),
                [&] { resize(executor(), images, work.to, output, options); });
      });
}

enum class Form : std::uint8_t { batch, planar, list };

void add_preprocess(const std::string& name, const Workload& work, const TargetSize& size,
                    ResizeLike like = ResizeLike::pillow, Form form = Form::batch) {
  const PreprocessOptions options{
      .like = like, .crop = work.to, .mean = {0.485, 0.456, 0.406}, .std = {0.229, 0.224, 0.225}};
  add("preprocess/" + work.name() + '/' + name, [=](benchmark::State& state) {
    const Shape shape = work.shape(work.from);
    const auto pixels = noise<std::uint8_t>(shape);
    const View images =
        form == Form::planar
            ? view(pixels, {shape[0], shape[3], shape[1], shape[2]}).transpose({0, 2, 3, 1})
            : pixels.view();
    std::vector<View<const std::uint8_t>> list;
    list.reserve(shape[0]);
    for (Index i = 0; i < shape[0]; ++i)
      list.push_back(images.select(0, i).slice(0, 0, shape[1] - i).slice(1, i, shape[2]));
    Array<float> output(executor(), preprocess_shape(shape, size, options));
    measure(state, bytes_of(pixels, output), [&] {
      if (form == Form::list) return preprocess(executor(), list, size, output, options);
      preprocess(executor(), images, size, output, options);
    });
  });
}

}  // namespace

void add_image() {
  add_resize({8, {1024, 1024}, {448, 448}, 13}, "pillow", "bilinear");
  const Workload shrink{64, {1080, 1920}, {224, 224}};
  const Workload grow{256, {375, 500}, {768, 512}};
  const Workload halve{8, {2160, 3840}, {1080, 1920}};
  const Workload video{64, {1080, 1920}, {720, 1280}};
  for (const Workload& work : {shrink, grow, halve, video}) {
    for (const char* filter : {"bilinear", "bicubic"}) add_resize(work, "pillow", filter);
    for (const char* filter : {"nearest", "linear", "cubic", "area"})
      add_resize(work, "opencv", filter);
    add_resize<float>({work.count / 4, work.from, work.to}, "pillow", "bicubic");
    add_resize<float>({work.count / 4, work.from, work.to}, "opencv", "linear");
  }
  add_resize(shrink, "pillow", "lanczos");
  add_resize(shrink, "opencv", "lanczos4");
  add_resize({64, {1920, 1080}, {224, 224}}, "pillow13", "bilinear");
  add_resize({64, {1920, 720}, {224, 224}}, "pillow13", "bilinear");
  add_resize({64, {1081, 1921}, {255, 455}}, "pillow", "bilinear");
  add_resize({64, {1080, 1920}, {224, 224}, 1}, "pillow", "bilinear");
  add_resize({64, {1080, 1920}, {224, 224}, 4}, "pillow", "bilinear", true);
  add_resize({1, {1080, 1920}, {224, 224}}, "pillow", "bilinear");
  add_resize({1, {4000, 6000}, {224, 224}}, "pillow", "lanczos");
  add_resize({1, {4000, 6000}, {4, 6}}, "pillow", "lanczos");
  add_preprocess("pillow", shrink, shrink.to);
  add_preprocess("opencv", shrink, shrink.to, ResizeLike::opencv);
  add_preprocess("shorter_edge", shrink, ShorterEdge{256});
  add_preprocess("planar", shrink, shrink.to, ResizeLike::pillow, Form::planar);
  add_preprocess("list", shrink, shrink.to, ResizeLike::pillow, Form::list);
  add_preprocess("pillow", grow, grow.to);
}

}  // namespace batten::bench
