#include <cmath>
#include <numbers>

#include "reconstruct.hpp"

namespace reconstruct {

Spokes make_spokes(int size) {
  // The 2-D golden means spread any run of spokes evenly over a hemisphere (Chan et al., Magnetic
  // Resonance in Medicine 61, 2009).
  constexpr double kMean1 = 0.465571231876768;
  constexpr double kMean2 = 0.682327803828019;
  constexpr double kPi = std::numbers::pi;

  // These are 32% of the spokes that Nyquist asks for, each sampled twice as finely as it asks.
  Spokes spokes;
  for (int spoke = 0; spoke < size * size / 2; ++spoke) {
    const double height = std::fmod(spoke * kMean1, 1.0);
    const double width = std::sqrt(1 - height * height);
    const double azimuth = 2 * kPi * std::fmod(spoke * kMean2, 1.0);
    for (int sample = -size; sample < size; ++sample) {
      const double radius = kPi * sample / size;
      spokes.x.push_back(static_cast<float>(radius * width * std::cos(azimuth)));
      spokes.y.push_back(static_cast<float>(radius * width * std::sin(azimuth)));
      spokes.z.push_back(static_cast<float>(radius * height));
    }
  }
  return spokes;
}

}  // namespace reconstruct
