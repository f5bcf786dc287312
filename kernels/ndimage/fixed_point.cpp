#include "kernels/ndimage/fixed_point.hpp"

#include <bit>
#include <cmath>
#include <numbers>

namespace batten::detail::ndimage::gpu {
namespace {

/// Samples are centred, and so are at most this many levels from 0.
constexpr double kMiddle = 128;

/// No coefficient has more units.
constexpr double kFullScale = 0x1p31;

constexpr double kGreatestWeight = 0.75;

/// As a uint8 level.
double cval_of(ElementType type, const Interpolation& how) {
  if (how.mode != Mode::grid_constant) return 0;
  return type == ElementType::int8 ? how.cval + kMiddle : how.cval;
}

}  // namespace

bool FixedPoint::takes(ElementType type, const Interpolation& how, int passes) {
  return (type == ElementType::uint8 || type == ElementType::int8) &&
         (how.order == 2 || how.order == 3) && passes <= kMostPasses &&
         std::fabs(cval_of(type, how) - kMiddle) <= kMiddle;
}

// The overshoots are the Lebesgue constants of cardinal splines, with room for the errors.
// The first pass's coefficients reach 2^30 / (1 - |pole|)^2, which is at most 0.94 of full scale.
FixedPoint::FixedPoint(ElementType type, const Interpolation& how, int passes)
    : type_(type),
      how_(how),
      passes_(passes),
      pole_(prefilter_for<double>(how.order).poles[0]),
      gain_(prefilter_for<double>(how.order).gain),
      overshoot_(1.0005 *
                 (how.order == 2 ? std::numbers::sqrt2 : (1 + 3 * std::numbers::sqrt3) / 4)) {}

std::int32_t FixedPoint::fixed_pole() const {
  return static_cast<std::int32_t>(std::lround(std::ldexp(pole_, 32)));
}

double FixedPoint::units_before(int pass) const {
  if (pass == passes_) return std::ldexp(1, fraction_bits());
  return std::ldexp(1, FixedFormat::kSampleBits) / std::pow(overshoot_, pass);
}

/// As many as leave the last pass's weights below 1.
int FixedPoint::fraction_bits() const {
  const double loss = std::pow(overshoot_, passes_ - 1) * gain_ * kGreatestWeight;
  return FixedFormat::kSampleBits - static_cast<int>(std::ceil(std::log2(loss)));
}

double FixedPoint::zero_level() const { return type_ == ElementType::int8 ? 0 : kMiddle; }

double FixedPoint::first_pass_error_bound() const {
  return error_after(1) * std::pow(overshoot_, passes_ - 1);
}

double FixedPoint::error_after(int passes) const {
  // In units. A step of a recursion rounds down, whose mean the addend takes back.
  const double step = 0.5 + kFullScale * std::fabs(std::ldexp(fixed_pole(), -32) - pole_);
  const double forgotten = kFullScale * std::pow(std::fabs(pole_), FixedFormat::kReach);
  const double memory = 1 / (1 - std::fabs(pole_));
  const double forward = step * memory + forgotten;
  const double coefficient = (forward + step) * memory + forgotten;
  const double cval = how_.mode == Mode::grid_constant ? 0.5 : 0;
  // Each weight is rounded, and then the sum.
  const double largest = std::ldexp(kMiddle, FixedFormat::kSampleBits) * memory * memory;
  const double sum =
      0.5 * FixedFormat::kTaps * std::ldexp(largest, -FixedFormat::kWeightBits) + 0.5;

  double error = 0;
  for (int pass = 0; pass < passes; ++pass) {
    error = overshoot_ * error + (overshoot_ * cval + gain_ * coefficient) / units_before(pass) +
            sum / units_before(pass + 1);
  }
  // This covers what is_straight() lets a position lose, and the rounding of float64.
  constexpr double kEachPass = 0x1p-24;
  return error + passes * kEachPass;
}

FixedFormat FixedPoint::of_pass(int pass) const {
  const double units = units_before(pass + 1);
  const double ratio = units / units_before(pass);
  const bool is_last = pass + 1 == passes_;
  // A byte is taken from the high word, each of whose steps is two units. The sum is then not
  // rounded to a unit, but the bound allows for that all the same.
  const auto doubtful_steps =
      std::bit_ceil(static_cast<unsigned>(std::ceil(error_bound() * units)));
  const double lost_by_recursions = 0.5 * (2 - pole_) * ratio;
  const double offset = is_last ? (kMiddle + 0.5) * units + doubtful_steps : 0.5;
  return {.reads_bytes = pass == 0,
          .writes_bytes = is_last,
          .sign_flip = type_ == ElementType::int8 ? 0x80 : 0,
          .pole = fixed_pole(),
          .cval = static_cast<std::int32_t>(
              std::lround((cval_of(type_, how_) - kMiddle) * units_before(pass))),
          .weight_scale = std::ldexp(gain_ * ratio, FixedFormat::kWeightBits),
          .addend = std::llround(std::ldexp(offset + lost_by_recursions, FixedFormat::kWeightBits)),
          .fraction_bits = fraction_bits() - 1,
          .tie_mask = (1 << (fraction_bits() - 1)) - static_cast<int>(doubtful_steps)};
}

}  // namespace batten::detail::ndimage::gpu
