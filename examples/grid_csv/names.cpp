#include "names.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <optional>

namespace grid_csv {
namespace {

using Words = std::vector<std::string>;

/// Lower-case words, each with a space on both sides.
using Vocabulary = std::string_view;

struct Axis {
  Kind kind;
  Vocabulary geographic;
  Vocabulary projected;
  /// It heads a coordinate only as the first word: "x_1" does, and "wind_x" does not.
  Vocabulary letter;
  /// These head a coordinate only alone: "East (m)" does, and "wind_east" does not.
  Vocabulary compass;
};

constexpr Axis kX{Kind::x, " lon lons long lng longitud longitude longitudes ",
                  " easting eastings ", " x ", " e east "};
constexpr Axis kY{Kind::y, " lat lats latitud latitude latitudes ", " northing northings ", " y ",
                  " n north "};

/// Units, and other words that go with any coordinate.
constexpr Vocabulary kFillers =
    " center centre centroid coord coordinate coordinates coords dd dec decimal deg degree degrees "
    "feet ft geo geom gps in km loc location m meters metres point pos position utm wgs ";
constexpr Vocabulary kValues = " val value values ";
constexpr Vocabulary kHeights = " alt altitude depth elev elevation height val value values z ";
constexpr Vocabulary kErrors =
    " accuracy err error flag precision qc quality sd sigma std stdev uncertainty ";
constexpr Vocabulary kTimes =
    " date datetime day epoch hour minute month time timestamp utc year yr ";
/// Wherever these stand, the column is an index.
constexpr Vocabulary kIds = " fid gid id ids objectid oid uid unnamed uuid ";
/// Other words make a measurement of these, as in "heat_index" and "station_pressure".
constexpr Vocabulary kLabels =
    " borehole code gauge hole ident identifier idx index key line name no nr num number pk point "
    "pt rec record row sample sensor seq serial site sta station stn track well ";

bool has(Vocabulary vocabulary, const std::string& word) {
  return vocabulary.find(' ' + word + ' ') != std::string_view::npos;
}

bool has_any(Vocabulary vocabulary, const Words& words) {
  return std::ranges::any_of(words, [&](const auto& word) { return has(vocabulary, word); });
}

/// Whether the words are all in the vocabulary, or numbers beside such words.
bool has_all(Vocabulary vocabulary, const Words& words) {
  return has_any(vocabulary, words) && std::ranges::all_of(words, [&](const auto& word) {
           return has(vocabulary, word) || word.front() <= '9';
         });
}

bool starts_word(unsigned char previous, unsigned char c) {
  return std::isalnum(previous) == 0 || (std::islower(previous) != 0 && std::isupper(c) != 0) ||
         (std::isdigit(previous) == 0) != (std::isdigit(c) == 0);
}

/// Adds the word, or its halves if it is two run together, as "xcoord" and "stationid" are.
void add_word(const std::string& word, Words& words) {
  const auto is_axis = [](const std::string& half) {
    return has(kX.geographic, half) || has(kY.geographic, half) || half == "x" || half == "y";
  };
  // With a single letter, "my" would be a coordinate.
  const auto is_filler = [](const auto& half) { return half.size() > 1 && has(kFillers, half); };
  constexpr std::size_t kLongest = 24;
  for (std::size_t cut = 1; cut < std::min(word.size(), kLongest); ++cut) {
    const std::string head = word.substr(0, cut);
    const std::string tail = word.substr(cut);
    if ((is_axis(head) && is_filler(tail)) || (is_filler(head) && is_axis(tail)) ||
        (has(kLabels, head) && (tail == "id" || has(kLabels, tail)))) {
      words.insert(words.end(), {head, tail});
      return;
    }
  }
  words.push_back(word);
}

/// In lower case. "decimalLat_WGS84" gives decimal, lat, wgs and 84.
Words split_words(std::string_view text) {
  Words runs;
  unsigned char previous = ' ';
  for (const unsigned char c : text) {
    if (std::isalnum(c) != 0) {
      if (starts_word(previous, c)) runs.emplace_back();
      runs.back() += static_cast<char>(std::tolower(c));
    }
    previous = c;
  }
  Words words;
  for (const std::string& run : runs) add_word(run, words);
  return words;
}

Words without_fillers(Words words) {
  std::erase_if(words, [](const std::string& word) { return has(kFillers, word); });
  return words;
}

/// Brackets hold units, unless nothing else is left, as in "Position (x)".
Words words_of(std::string_view name) {
  const Words words = split_words(name.substr(0, name.find_first_of("([")));
  return without_fillers(words).empty() ? split_words(name) : words;
}

/// `words` have no fillers.
std::optional<Meaning> as_coordinate(const Axis& axis, Words words) {
  if (words.empty()) return std::nullopt;
  if (words.size() == 1 && has(axis.compass, words.front())) {
    return Meaning{.kind = axis.kind, .is_compass = true};
  }
  const bool is_geographic = has_any(axis.geographic, words);
  if (!is_geographic && !has_any(axis.projected, words) && !has(axis.letter, words.front())) {
    return std::nullopt;
  }
  std::erase_if(words, [&](const std::string& word) {
    return has(axis.geographic, word) || has(axis.projected, word) || has(axis.letter, word) ||
           has(axis.compass, word);
  });
  return Meaning{.kind = axis.kind, .is_geographic = is_geographic, .qualifiers = words};
}

bool names_index(const Words& words) {
  // pandas calls an index level_0 if the name "index" is taken.
  const bool is_level = words == Words{"level", "0"};
  return has_any(kIds, words) || has_all(kLabels, words) || is_level;
}

}  // namespace

Meaning meaning_of(std::string_view name) {
  const Words all_words = words_of(name);
  if (names_index(all_words)) return {Kind::index};
  const Words words = without_fillers(all_words);
  if (has_any(kErrors, words) || has_all(kTimes, words)) return {Kind::note};
  for (const Axis& axis : {kX, kY}) {
    if (const std::optional<Meaning> meaning = as_coordinate(axis, words)) return *meaning;
  }
  if (words == Words{"z"}) return {Kind::z};
  if (has_all(kValues, words)) return {Kind::value};
  return {has_any(kHeights, words) ? Kind::height : Kind::unknown};
}

}  // namespace grid_csv
