#include <algorithm>
#include <cstddef>
#include <random>

#include <batten/reference/nufft.hpp>

#include "reconstruct.hpp"

namespace reconstruct {
namespace {

namespace reference = batten::reference;

constexpr int kVoxels = 500;
constexpr std::size_t kSamples = 1000;

/// An image that is 0 in most voxels, both whole and as a list of what the first coil sees of
/// the others.
struct SparseImage {
  Vector dense;
  reference::PointLists frequencies = reference::PointLists(3);
  reference::ComplexVector values;
};

SparseImage make_sparse_image(const batten::Shape& shape, const Vector& maps) {
  SparseImage image;
  image.dense.resize(static_cast<std::size_t>(batten::element_count(shape)));
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run checks the same.
  std::normal_distribution<float> normal;
  for (int i = 0; i < kVoxels; ++i) {
    batten::Index place = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const batten::Index index = static_cast<batten::Index>(random()) % shape[axis];
      const batten::Index frequency = index - shape[axis] / 2;
      image.frequencies[axis].push_back(static_cast<double>(frequency));
      place = place * shape[axis] + index;
    }
    const std::complex<float> value{normal(random), normal(random)};
    image.dense[place] += value;
    image.values.emplace_back(value * maps[place]);
  }
  return image;
}

}  // namespace

double distance_from_direct_sum(batten::Sense<float>& sense, const Spokes& spokes,
                                const Vector& maps) {
  const SparseImage image = make_sparse_image(sense.shape(), maps);
  const Samples all = sense.forward(batten::view(image.dense, sense.shape()));
  const Samples samples = batten::download(all.executor(), all.view().select(0, 0));

  Vector got;
  reference::PointLists points(3);
  const std::size_t count = std::min(kSamples, spokes.x.size());
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t j = i * spokes.x.size() / count;
    got.push_back(samples(j));
    points[0].push_back(spokes.x[j]);
    points[1].push_back(spokes.y[j]);
    points[2].push_back(spokes.z[j]);
  }
  return reference::relative_error(
      got, reference::nufft3(image.frequencies, image.values, points, {.sign = -1}));
}

}  // namespace reconstruct
