#include "digits.hpp"

#include <array>
#include <cstddef>
#include <string_view>

namespace grid_csv {
namespace {

constexpr std::string_view kCharacters = "0123456789.-+e";

constexpr std::array<std::string_view, kGlyphHeight> kGlyphs{
    " ###    #    ###  ####     #  #####  ###  #####  ###   ###                         ",
    "#   #  ##   #   #     #   ##  #     #         # #   # #   #               #        ",
    "#   #   #       #     #  # #  ####  #        #  #   # #   #               #    ### ",
    "#   #   #     ##   ###  #  #      # ####     #   ###   ####        #### ##### #   #",
    "#   #   #    #        # #####     # #   #   #   #   #     #               #   #####",
    "#   #   #   #         #    #  #   # #   #   #   #   #     #  ##           #   #    ",
    " ###   ###  ##### ####     #   ###   ###    #    ###   ###   ##                ### "};

}  // namespace

bool glyph_covers(char character, int column, int row) {
  const std::size_t glyph = kCharacters.find(character);
  if (glyph == std::string_view::npos) return false;
  const std::string_view pixels = kGlyphs.at(static_cast<std::size_t>(row));
  return pixels.at(glyph * (kGlyphWidth + 1) + static_cast<std::size_t>(column)) == '#';
}

}  // namespace grid_csv
