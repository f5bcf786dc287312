// A bitmap font with just the characters of a printed number.
#pragma once

namespace grid_csv {

inline constexpr int kGlyphWidth = 5;
inline constexpr int kGlyphHeight = 7;

/// Whether a character covers that pixel of its box. Only those in "0123456789.-+e" cover any.
[[nodiscard]] bool glyph_covers(char character, int column, int row);

}  // namespace grid_csv
