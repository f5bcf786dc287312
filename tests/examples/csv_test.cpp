// The CSV reader of examples/grid_csv, on files as people save them.
#include "examples/grid_csv/csv.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/file.hpp"

namespace grid_csv {
namespace {

using Labels = std::array<std::string, 3>;
using Numbers = std::vector<double>;

/// Reads text that must hold the value 3 at (1.5, 2), and -6.25 at (4, 5).
Measurements expect_sample(std::string_view text, const ColumnChoice& choice = {}) {
  SCOPED_TRACE(text);
  Measurements result = parse_csv(text, choice);
  EXPECT_EQ(result.points, (Numbers{1.5, 2, 4, 5}));
  EXPECT_EQ(result.values, (Numbers{3, -6.25}));
  return result;
}

std::string refusal(std::string_view text, const ColumnChoice& choice = {}) {
  try {
    return "read " + std::to_string(parse_csv(text, choice).values.size()) + " rows";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

/// The columns of x, y and the value, such as "2 3 4", under a header. The first column has whole
/// numbers that do not count the rows, so that only its name can show it to be an index.
std::string columns_under(const std::string& header, const ColumnChoice& choice = {}) {
  std::string text = header;
  for (const char* first : {"17", "4", "23"}) {
    text += '\n';
    text += first;
    for (auto rest = std::ranges::count(header, ','); rest > 0; --rest) text += ",0.5";
  }
  std::string numbers;
  for (const std::string& label : parse_csv(text, choice).columns) {
    if (!numbers.empty()) numbers += ' ';
    numbers += label.substr(0, label.find(' '));
  }
  return numbers;
}

TEST(Csv, TakesEachDelimiterAndLineEnd) {
  for (const char* text :
       {"x,y,z\n1.5,2,3\n4,5,-6.25\n", "x;y;z\r\n1.5;2;3\r\n4;5;-6.25\r\n",
        "x\ty\tz\r1.5\t2\t3\r4\t5\t-6.25", "\xEF\xBB\xBFx,y,z\n1.5,2,3\n4,5,-6.25",
        "x, y, z,\n 1.5 , 2, 3\n\n,,\n \n4, 5, -6.25,,\n\n"}) {
    const Measurements result = expect_sample(text);
    EXPECT_EQ(result.columns, (Labels{"1 (x)", "2 (y)", "3 (z)"}));
    EXPECT_EQ(result.skipped_rows + result.unplaced_rows + result.ignored_rows, 0U);
  }
}

TEST(Csv, TakesEachSpellingOfANumber) {
  expect_sample(
      "+1.5,2.,3E0\n.4e1,05,\xE2\x88\x92"
      "6.25\n");
  expect_sample("x;y;z\n1,5;2,0;3,0\n4,0;5,0;-6,25\n");
  expect_sample("1,5\t2\t3\n4\t5\t-6,25\n");
}

TEST(Csv, TakesQuotedCells) {
  const Measurements result = expect_sample(
      "note,x,\"y, \"\"north\"\"\",z\n\"a,1,2\r\nb\",\"1.5\",2,3\n5\" pipe,4, \"5\",-6.25\n");
  EXPECT_EQ(result.columns, (Labels{"2 (x)", "3 (y, \"north\")", "4 (z)"}));
}

TEST(Csv, KeepsTheFirstRowWithoutAHeader) {
  EXPECT_EQ(expect_sample("\xEF\xBB\xBF"
                          "1.5,2,3\n4,5,-6.25\n")
                .columns,
            (Labels{"1", "2", "3"}));
  EXPECT_EQ(expect_sample("Survey\nA,1.5,2,3\nB,4,5,-6.25\n").columns, (Labels{"2", "3", "4"}));
}

TEST(Csv, CountsTitlesAndComments) {
  const Measurements result = expect_sample(
      "Survey, north bay\nYear;2024;\n# 7;8;9\nx;y;z\n# a;b;c\n1,5;2;3\n#0;0;0\n4;5;-6,25\n");
  EXPECT_EQ(result.columns, (Labels{"1 (x)", "2 (y)", "3 (z)"}));
  EXPECT_EQ(result.ignored_rows, 5U);
}

TEST(Csv, FindsUnusualHeaders) {
  EXPECT_EQ(expect_sample("# x,y,z\n1.5,2,3\n4,5,-6.25\n").columns[0], "1 (x)");
  EXPECT_EQ(expect_sample("x,y,z\nm,m,ft\n1.5,2,3\n4,5,-6.25\n", {"x", "y", "z"}).columns[2],
            "3 (z, ft)");
  expect_sample("x,y,2023,2024\n1.5,2,0,3\n4,5,0,-6.25\n", {"", "", "2024"});
}

TEST(Csv, SkipsAndCountsMissingValues) {
  const Measurements result =
      expect_sample("x,y,z\n9,,\n1.5,2,3\n9,9,\n9,9,NaN\n9,9,n/a\n9,9,#N/A\n4,5,-6.25\n");
  EXPECT_EQ(result.skipped_rows, 5U);
  EXPECT_EQ(refusal("x,y,z\n1,2,\n", {"", "", "z"}),
            "column 3 (z) has no values; choose another with --value");
}

TEST(Csv, DefaultsToTheFirstNumericColumns) {
  const Measurements result =
      expect_sample("id,day,x,y,z,t\n5E1,01.02.2024,1.5,2,3,0\n0F2,2024-02-02,4,5,-6.25,0\n");
  EXPECT_EQ(result.columns, (Labels{"3 (x)", "4 (y)", "5 (z)"}));
  EXPECT_EQ(result.other_columns, std::vector<std::string>{"6 (t)"});
}

TEST(Csv, PrefersColumnsThatAreNamedAsCoordinates) {
  expect_sample("z,y,x\n3,2,1.5\n-6.25,5,4\n");
  expect_sample("Lat (deg),Lon (deg),depth\n2,1.5,3\n5,4,-6.25\n");
  expect_sample("id,northing_m,easting_m,z\n1,2,1.5,3\n2,5,4,-6.25\n", {"", "", "z"});
  expect_sample("x_1,x_2,y\n1.5,2,3\n4,5,-6.25\n");
  expect_sample("x,t,y\n1.5,2,3\n4,5,-6.25\n", {"", "", "y"});
}

TEST(Csv, KnowsTheUsualNamesOfCoordinates) {
  for (const std::string y_and_x : {"lat,lon",
                                    "Lat,Long",
                                    "lat,lng",
                                    "LATITUDE,LONGITUDE",
                                    "decimalLatitude,decimalLongitude",
                                    "decimallatitude,decimallongitude",
                                    "Latitude (deg N),Longitude (deg E)",
                                    "lat_dd,lon_dd",
                                    "LATDD,LONGDD",
                                    "Lat.,Long.",
                                    "Lat[\xC2\xB0N],Lon[\xC2\xB0W]",
                                    "lat_deg_n,lon_deg_e",
                                    "dec_lat_va,dec_long_va",
                                    "GPSLatitude,GPSLongitude",
                                    "location.lat,location.lng",
                                    "LAT83,LON83",
                                    "pickup_latitude,pickup_longitude",
                                    "lat,lon_360",
                                    "POINT_Y,POINT_X",
                                    "ycoord,xcoord",
                                    "Position (y),Position (x)",
                                    "UTM Northing,UTM Easting",
                                    "N,E"}) {
    EXPECT_EQ(columns_under("rain," + y_and_x), "3 2 1") << y_and_x;
  }
}

TEST(Csv, DoesNotTakeOtherNamesForCoordinates) {
  for (const std::string others : {"wind_x,wind_y", "flow_east,flow_north", "lon_error,lat_error",
                                   "longevity,latency", "x,n"}) {
    EXPECT_EQ(columns_under("a,b,rain," + others), "1 2 3") << others;
  }
  EXPECT_EQ(columns_under("long_term_mean,lat,long"), "3 2 1");
  EXPECT_EQ(columns_under("east,north,lat,lon"), "4 3 1");
  EXPECT_EQ(columns_under("x_speed,y_speed,y,x"), "4 3 1");
}

TEST(Csv, ChoosesAmongPairsOfCoordinatesOrAsks) {
  EXPECT_EQ(columns_under("lat,lon,easting,northing,rain"), "2 1 5");
  EXPECT_EQ(columns_under("lat,lon,easting,northing,rain", {"easting", "", ""}), "3 4 5");
  EXPECT_EQ(columns_under("X,x,y,rain"), "2 3 4");
  const std::string trips = "start_lat,start_lon,end_lat,end_lon,z";
  EXPECT_EQ(refusal(trips + "\n1,2,3,4,5\n"),
            "the coordinates could be 2 (start_lon) and 1 (start_lat), or 4 (end_lon) and 3 "
            "(end_lat); choose with --x and --y");
  EXPECT_EQ(columns_under(trips, {"", "end_lat", ""}), "4 3 5");
}

TEST(Csv, PassesOverAnIndexOrAnId) {
  for (const std::string index : {"", "\"\"", "Unnamed: 0", "Unnamed: 0.1", "index", "level_0",
                                  "id", "FID", "OBJECTID", "ogc_fid", "station", "Station No.",
                                  "station_id", "StationID", "siteid", "Sample #", "#"}) {
    EXPECT_EQ(columns_under(index + ",x,y,rain"), "2 3 4") << index;
    EXPECT_EQ(columns_under(index + ",a,b,rain"), "2 3 4") << index;
  }
  EXPECT_EQ(columns_under(",,x,y,rain"), "3 4 5");
  EXPECT_EQ(columns_under("x,y,id,rain"), "1 2 4");
  EXPECT_EQ(columns_under("id,x,y,rain", {"", "", "id"}), "2 3 1");
  for (const std::string measurement : {"heat_index", "station_pressure", "acid", "level"}) {
    EXPECT_EQ(columns_under(measurement + ",x,y,rain"), "2 3 1") << measurement;
  }
  EXPECT_EQ(
      refusal("id,x,y\n7,1,2\n"),
      "column 1 (id) is an index or an id, and no other is left for --value; choose with --x, "
      "--y and --value: line 2 has 1 (id) = '7', 2 (x) = '1', 3 (y) = '2'");
}

TEST(Csv, PassesOverAColumnThatCountsTheRows) {
  const std::string rows = "0,1.5,2,3\n1,9,9,\n2,4,5,-6.25\n";
  for (const std::string header : {"", "field_1,x,y,rain\n", "X,lon,lat,rain\n", ",0,1,2\n"}) {
    EXPECT_EQ(expect_sample(header + rows).skipped_rows, 1U);
  }
  // With no column to spare, it is a coordinate or the value.
  EXPECT_EQ(parse_csv("1,5,7\n2,4,7\n3,6,7\n").columns, (Labels{"1", "2", "3"}));
  EXPECT_EQ(parse_csv("x,y,rain\n5,7,1\n4,8,2\n6,7,3\n").values, (Numbers{1, 2, 3}));
}

TEST(Csv, PrefersTheColumnThatIsNamedAsTheValue) {
  for (const std::string value : {"z", "Z (m)", "z_m", "value", "Values", "VAL [ppm]"}) {
    EXPECT_EQ(columns_under("zone,x,y,speed," + value), "2 3 5") << value;
  }
  EXPECT_EQ(columns_under("value,a,b"), "2 3 1");
  EXPECT_EQ(columns_under("r,z,rain"), "1 2 3");
  EXPECT_EQ(columns_under("year,x,y,z_error,rain"), "2 3 5");
  // A depth goes before whole numbers, but not before another measurement.
  EXPECT_EQ(columns_under("zone,x,y,depth_m"), "2 3 4");
  EXPECT_EQ(columns_under("x,y,salinity,depth_m"), "1 2 3");
}

TEST(Csv, DoesNotReplaceANamedColumnThatHoldsText) {
  EXPECT_TRUE(refusal("lon,lat,a,b,c\n97.8 W,33.6 N,1,2,3\n")
                  .starts_with("line 2: '97.8 W' in column 1 (lon) is not"));
  EXPECT_TRUE(refusal("x,y,a,z\n1,2,3,4 m\n").starts_with("line 2: '4 m' in column 4 (z) is not"));
}

TEST(Csv, SkipsAndCountsMissingCoordinates) {
  const std::string rows =
      "NaN,NaN,9\n,9,9\n1.5,2,3\n9,NA,9\n9,9,\n#N/A,9,9\n-,None,9\n4,5,-6.25\n,,9";
  for (const std::string header : {"x,y,z\n", ""}) {
    const Measurements result = expect_sample(header + rows);
    EXPECT_EQ(result.unplaced_rows, 6U);
    EXPECT_EQ(result.skipped_rows, 1U);
    EXPECT_EQ(result.ignored_rows, 0U);
  }
  EXPECT_EQ(refusal("x,y,z\n1,,3\n,2,3\n"),
            "no row with a value has coordinates in both 1 (x) and 2 (y); choose others with --x "
            "and --y");
}

TEST(Csv, DoesNotCountARowOfUnitsAsSkipped) {
  for (const std::string units : {",,,mm", "-,-,-,mm", "-,-,-,-"}) {
    const Measurements result = expect_sample(",x,y,rain\n" + units + "\n7,1.5,2,3\n3,4,5,-6.25\n");
    EXPECT_EQ(result.skipped_rows + result.unplaced_rows, 0U) << units;
  }
}

TEST(Csv, DoesNotTakeAFailedFormulaForAComment) {
  for (const std::string cell : {"#DIV/0!", "#VALUE!", "#NAME?", "#WERT!"}) {
    const std::string row = cell + ",8,9\n";
    EXPECT_TRUE(refusal("1,2,3\n4,5,6\n" + row).starts_with("line 3: '" + cell + "' in column 1"));
    expect_sample("x,y,z\n1.5,2,3\n#Check!\n4,5,-6.25\n#" + row);
  }
}

TEST(Csv, ChoosesColumnsByNameOrNumber) {
  const std::string text = "z,y,x\n3,2,1.5\n-6.25,5,4\n";
  expect_sample(text, {"x", "y", "z"});
  expect_sample(text, {"3", "2", "1"});
  expect_sample(text, {"x", "", "1"});
}

TEST(Csv, RefusesColumnsThatItCannotFind) {
  EXPECT_EQ(refusal("x,y,z\n1,2,3\n", {"", "", "depth"}),
            "there is no column 'depth'; give --value one of these numbers or names: line 2 has 1 "
            "(x) = '1', 2 (y) = '2', 3 (z) = '3'");
  EXPECT_TRUE(refusal("1,2,3\n", {"0", "", ""}).starts_with("there is no column '0'; give --x"));
  EXPECT_TRUE(refusal("1,2,3\n", {"", "4", ""}).starts_with("there is no column '4'; give --y"));
  EXPECT_EQ(refusal("x,y,z,z\n1,2,3,4\n", {"", "", "z"}),
            "line 1: several columns are named 'z'; give --value a number");
  EXPECT_EQ(refusal("x,y,z\n1,2,3\n", {"x", "1", ""}), "--x and --y are both column 1 (x)");
  EXPECT_EQ(refusal("1,2,3 m\n"),
            "three columns must hold plain numbers, without units, but line 1 has 1 = '1', 2 = "
            "'2', 3 = '3 m'");
}

TEST(Csv, NamesTheCellThatIsNoNumber) {
  const std::string start = "note,x,y,z\n\"two\r\nlines\",1,2,3\r\n\r\nb,1,2,3\n";
  EXPECT_EQ(refusal(start + "c,4,5,deep\n"),
            "line 6: 'deep' in column 4 (z) is not a finite number; correct it, or put # in front "
            "of the row");
  for (const std::string cell : {"inf", "1e999", "0x10", "+-1", "<5"}) {
    std::string text = start + "c,4,5,";
    text += cell;
    EXPECT_TRUE(refusal(text).starts_with("line 6: '" + cell + "' in column 4 (z)")) << cell;
  }
  EXPECT_TRUE(refusal("x,y,z\n1 m,2 m,3 m\n4,5,6\n").starts_with("line 2: '1 m'"));
}

TEST(Csv, NeverGuessesAtThousands) {
  EXPECT_EQ(refusal("1;2;1.234,5;7\n"),
            "line 1: '1.234,5' in column 3 is not a plain number; write it without thousands "
            "separators or symbols");
  EXPECT_EQ(refusal("1,2,\"1,234\"\n"),
            "line 1: '1,234' in column 3 has a comma in a comma-separated file; write decimal "
            "points, and no thousands separators");
  EXPECT_EQ(refusal("1;2;3,5\n4;5;1.234\n"),
            "line 2: '1.234' in column 3 has another decimal mark than '3,5' on line 1; use one "
            "mark, and no thousands separators");
  EXPECT_EQ(refusal("1\t2\t1,234\n"),
            "line 1: '1,234' in column 3 could have decimals or thousands; write '1,2340' for "
            "decimals, or save the file without thousands separators");
  EXPECT_TRUE(refusal("1;2;1.234\n").starts_with("line 1: '1.234' in column 3 could have"));
  for (const char* text : {"1\t2\t1,2340\n", "1\t2,5\t1,234\n", "1;2;1,234\n", "1\t2\t1.234\n"}) {
    EXPECT_EQ(parse_csv(text).values, Numbers{1.234}) << text;
  }
}

TEST(Csv, RefusesRowsThatAreNoMeasurements) {
  EXPECT_EQ(refusal("x,y,z\n1,5,2,5,3,5\n"),
            "line 2: the row that starts with '1' ends at column 6, but line 1 at column 3; write "
            "decimal points, and quote text that holds the delimiter");
  EXPECT_EQ(refusal("x,y,z\n1,2,3\n4,5\n"),
            "line 3: the row that starts with '4' ends at column 2, but line 1 at column 3; add "
            "the missing cells, or put # in front of the row");
  EXPECT_EQ(refusal("id,x,y,z\na,1,2,3\nTotal,1,2,3\n"),
            "line 3: 'Total' is not a measurement; put # in front of the row");
  EXPECT_EQ(refusal("1,2,3\n4,5,\"6\n7,8,9"),
            "line 2: the quote before '6 7,8,9' is never closed; close it or remove it");
}

TEST(Csv, RefusesFilesWithoutATable) {
  EXPECT_EQ(refusal("\n\n"), "the file is empty");
  EXPECT_EQ(refusal(std::string_view("\xFF\xFEx\0,\0", 6)),
            "this is UTF-16, a workbook or an archive; save it as CSV in UTF-8");
  EXPECT_EQ(refusal("x y z\n1 2 3\n"),
            "line 2: no row has x, y and a value, down to this last one, which starts with '1 2 "
            "3'; write plain numbers with commas, semicolons or tabs between them");
}

TEST(Csv, ReadsAFileAndNamesItInMessages) {
  const std::filesystem::path path = std::filesystem::path(testing::TempDir()) /
                                     ("batten_" + std::to_string(std::random_device()()) + ".csv");
  example::write_file(path, {"x,y,z\n1,2,3\n"});
  EXPECT_EQ(read_csv(path).values, Numbers{3});
  std::filesystem::remove(path);
  try {
    ADD_FAILURE() << "read " << read_csv(path).values.size() << " rows";
  } catch (const std::runtime_error& error) {
    EXPECT_EQ(error.what(), path.string() + ": No such file or directory");
  }
}

}  // namespace
}  // namespace grid_csv
