// What the name of a CSV column says about its numbers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace grid_csv {

enum class Kind : std::uint8_t {
  unknown,
  x,       ///< Also a longitude or an easting.
  y,       ///< Also a latitude or a northing.
  z,       ///< A value, or one axis of a section.
  value,   ///< Such as "value" or "Val (ppm)".
  height,  ///< Such as "depth", "elevation_m" or "z_mean".
  note,    ///< When or how well it was measured, such as "year", "flag" or "z_error".
  index,   ///< Such as "Unnamed: 0", "FID" or "station".
};

struct Meaning {
  Kind kind = Kind::unknown;
  /// Whether a coordinate is a longitude or a latitude.
  bool is_geographic = false;
  /// Whether a coordinate is named only by a direction, such as "E", which may as well be a
  /// velocity.
  bool is_compass = false;
  /// The words that tell one pair of coordinates from another, such as "start" in "start_lon_deg".
  std::vector<std::string> qualifiers = {};
};

/// Case, punctuation and units make no difference, so "decimalLongitude", "LON_DD" and
/// "Longitude (deg)" all mean the same.
[[nodiscard]] Meaning meaning_of(std::string_view name);

}  // namespace grid_csv
