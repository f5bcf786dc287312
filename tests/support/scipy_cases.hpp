// The calls in tests/data/scipy_cases.txt, with SciPy's results. make_scipy_cases.py, beside that
// file, describes its format.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <batten/ndimage/affine_map.hpp>
#include <batten/ndimage/options.hpp>
#include <batten/reference/compare.hpp>
#include <batten/reference/grid.hpp>

namespace batten::testing {

struct ScipyCase {
  /// The line of the file that holds the case.
  int line = 0;
  std::string function;
  /// NumPy's name for the input's element type.
  std::string type;
  Mode mode = Mode::constant;
  /// Every other field, by name. A number has rank 0.
  std::map<std::string, reference::Grid> fields;

  [[nodiscard]] const reference::Grid& array(const std::string& name) const;
  [[nodiscard]] double number(const std::string& name) const;
  [[nodiscard]] int order() const;

  [[nodiscard]] SplineFilterOptions filter_options() const;
  [[nodiscard]] SampleOptions sample_options() const;
  [[nodiscard]] ZoomOptions zoom_options() const;
  [[nodiscard]] RotateOptions rotate_options() const;
  [[nodiscard]] AffineMap affine_map() const;

  /// geometric_transform's mapping, which looks positions up in the field "coordinates".
  [[nodiscard]] std::function<void(std::span<const Index>, std::span<double>)> mapping() const;

  /// The shape that mapping() is evaluated over.
  [[nodiscard]] Shape points() const;

  /// What batten promises for this call.
  [[nodiscard]] reference::Tolerance tolerance(bool allow_float32 = false) const;

  /// For example "scipy_cases.txt:12: zoom of uint8 (3, 4), order 3".
  [[nodiscard]] std::string description() const;

  /// Calls visit(T{}), where T is the input's element type.
  template <class Visit>
  void visit_type(Visit visit) const {
    if (type == "uint8") return visit(std::uint8_t{});
    if (type == "int16") return visit(std::int16_t{});
    if (type == "int32") return visit(std::int32_t{});
    if (type == "float64") return visit(double{});
    throw std::runtime_error(description() + ": unknown type");
  }

  /// The values of a field as elements of type T, which must hold them exactly.
  template <class T>
  [[nodiscard]] std::vector<T> elements(const std::string& name) const {
    std::vector<T> result;
    for (const double value : array(name).values) result.push_back(static_cast<T>(value));
    return result;
  }
};

/// Reads the file on first use. Throws std::runtime_error if it is missing, empty or malformed.
[[nodiscard]] const std::vector<ScipyCase>& scipy_cases();

}  // namespace batten::testing
