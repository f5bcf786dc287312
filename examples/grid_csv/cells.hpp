// What the text of one CSV cell means.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace grid_csv {

/// Nothing unless the whole cell is a finite number. Its decimal mark may be a point or a comma.
[[nodiscard]] std::optional<double> parse_number(std::string cell);

/// Whether the cell is empty, a dash or a question mark, or says NaN, NA, N/A, null, None or the
/// like in any case.
[[nodiscard]] bool is_missing(const std::string& cell);

/// Whether the cell is what a spreadsheet writes for a failed formula, such as #DIV/0! or #NAME?.
[[nodiscard]] bool is_formula_error(std::string_view cell);

/// Whether the cell says total, sum, mean or average in any case.
[[nodiscard]] bool names_total(const std::string& cell);

/// Whether the cell is meant as a number, even one that parse_number refuses, such as "1,234.5".
[[nodiscard]] bool looks_numeric(std::string cell);

/// Whether the cell could head a column: it is not missing, and does not start as a number does.
[[nodiscard]] bool looks_like_name(const std::string& cell);

/// Whether the cell's one point or comma could as well separate thousands, as in "12,345".
[[nodiscard]] bool may_be_thousands(std::string_view cell);

}  // namespace grid_csv
