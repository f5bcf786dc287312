// Converting evenly spaced elements on the CPU. Offsets and strides count bytes.
#pragma once

#include <batten/core/detail/convert.hpp>

namespace batten::detail {

void read_row(const Source& source, Index offset, Index stride, Index count, double* values);

void write_row(const Target& target, Index offset, Index stride, Index count, const double* values);
void write_row(const Target& target, Index offset, Index stride, Index count, const float* values);

}  // namespace batten::detail
