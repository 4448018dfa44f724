// CSV and TSV files: the dialects that are read, and the faults and ambiguities that are refused.
#include "support/data.hpp"
#include "support/files.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <locale>
#include <memory>
#include <sstream>

namespace {

namespace cy = cayley;
using namespace cy::test;
using namespace std::string_literals;

template <class T = double>
void check_read(const std::string& text, const Rows<T>& expected, const std::string& name = "a.csv") {
  CAPTURE(text, name);
  CHECK(load_bytes<T>(name, text).to_rows() == expected);
}

/// `expected` begins with the number of the line.
template <class T = double>
void check_refused(const std::string& text, const std::string& expected, const std::string& name = "a.csv") {
  CAPTURE(text);
  check_file_error([&] { (void)load_bytes<T>(name, text); }, name + ":" + expected);
}

std::string in_utf16(const std::string& latin1, bool is_big_endian) {
  std::string bytes = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : latin1) bytes += is_big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

/// Writes a table with a random choice of every habit that must make no difference.
class RandomDialect {
 public:
  explicit RandomDialect(unsigned seed) : random_(seed) {}

  std::string write(const Rows<double>& rows) {
    // A single column cannot show its delimiter.
    if (rows[0].size() == 1 || one_in(4)) add_line("sep=" + delimiter_.substr(0, 1));
    if (one_in(3)) {
      add_line(pick({"Results", "Caf\xE9 prices", "\"Sales, by region\""}));
      text_ += line_end_;
    }
    const bool has_header = one_in(2);
    const bool has_index = has_header && !has_blanks() && one_in(3);
    if (has_header) {
      std::vector<std::string> names;
      if (has_index) names.emplace_back("");
      for (std::size_t j = 0; j < rows[0].size(); ++j) names.push_back(pick({"x1", "\"a, b; \"\"c\"\"\"", "info"}));
      add_row(names);
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::vector<std::string> cells;
      if (has_index) cells.push_back(std::to_string(i));
      for (const double value : rows[i]) cells.push_back(spell(value));
      add_row(cells);
      if (one_in(4)) add_line(pick({"", "  ", "# 1,2;3", "% note", delimiter_ + delimiter_}));
    }
    if (one_in(3)) text_.resize(text_.size() - line_end_.size());
    return one_in(4) ? in_utf16(text_, one_in(2)) : pick({"", "\xEF\xBB\xBF"}) + text_;
  }

 private:
  bool one_in(unsigned n) { return random_() % n == 0; }
  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }
  [[nodiscard]] bool has_blanks() const { return delimiter_[0] == ' '; }
  void add_line(const std::string& line) { text_ += line + line_end_; }

  void add_row(const std::vector<std::string>& cells) {
    std::string line = cells[0];
    for (std::size_t j = 1; j < cells.size(); ++j) line += delimiter_ + cells[j];
    add_line(line + (has_trailing_delimiter_ ? delimiter_ : ""));
  }

  std::string spell(double value) {
    std::ostringstream out;
    out.precision(17);
    out << (one_in(3) ? std::scientific : std::defaultfloat) << (one_in(5) ? std::showpos : std::noshowpos) << value;
    std::string cell = out.str();
    if (has_decimal_comma_) std::ranges::replace(cell, '.', ',');
    const bool needs_quotes = has_decimal_comma_ && (delimiter_[0] == ',' || has_blanks());
    return needs_quotes || quotes_all_ ? '"' + cell + '"' : cell;
  }

  std::mt19937 random_;
  std::string delimiter_ = pick({",", ", ", ";", "; ", "\t", "|", " ", "   "});
  std::string line_end_ = pick({"\n", "\r\n", "\r"});
  bool has_decimal_comma_ = one_in(2);
  bool quotes_all_ = one_in(4);
  bool has_trailing_delimiter_ = one_in(4);
  std::string text_;
};

}  // namespace

TEST_CASE("load reads tables as programs and people save them", "[files]") {
  const std::vector<std::string> texts{
      // Excel and LibreOffice
      "\xEF\xBB\xBFx,y,z\r\n1.5,-2,3\r\n4,5,0.25\r\n,,\r\n",
      "Umsatz 2024;;\r\n;;\r\nx;y;\"Gr\xF6\xDF\x65\n(m; cm)\"\r\n1,5;-2;3\r\n4;5;2,5E-01\r\n",
      "sep=;\r\n1,5;-2;3;;\r\n4;5;0,25;;\r\n",
      "x,y,z\n\"1,5\",-2,3\n4,5,\"0,25\"\n",
      ",Title,,\n,x,y,z\n,1.5,-2,3\n,4,5,0.25\n",
      in_utf16("x\ty\tz\r\n1,5\t-2\t3\r\n4\t5\t0,25\r\n", false),
      // R's write.csv, write.csv2 and write.table
      "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2,3\n\"2\",4,5,0.25\n",
      "\"\";\"V1\";\"V2\";\"V3\"\n\"1\";1,5;-2;3\n\"2\";4;5;0,25\n",
      "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 -2 3\n\"2\" 4 5 0.25\n",
      // pandas
      ",0,1,2\n0,1.5,-2.0,3.0\n1,4.0,5.0,0.25\n",
      "\ta\tb\tc\n0\t1.5\t-2\t3\n1\t4\t5\t0.25\n",
      // numpy.savetxt and MATLAB's save -ascii
      "# x y z\n1.500000000000000000e+00 -2.0e+00 3.0e+00\n4.0e+00 5.0e+00 2.5e-01\n# end\n",
      "   1.5000000e+00  -2.0000000e+00   3.0000000e+00\n   4.0000000e+00   5.0000000e+00   2.5000000e-01\n",
      "   1.5e+00\t  -2.0e+00\t   3.0e+00\t\n   4.0e+00\t   5.0e+00\t   2.5e-01\t\n",
      // Typed
      "Run 3 results\ntime mass speed\n1.5 -2 3  # first\n// second\n 4\t5 \t.25",
      "Exported,2024-01-04\nx,y,z\n(s),(kg),(m)\n1.5,\t-2,\t+3.\r\r\n4,\t5,\t25D-2\r\r\n",
      "\u52171,\u52172,\u52173\n1.5,-2,3\n4,5,0.25",
  };
  for (const std::string& text : texts) {
    for (const char* name : {"a.csv", "a.tsv"}) check_read(text, {{1.5, -2, 3}, {4, 5, 0.25}}, name);
  }
}

TEST_CASE("load gives the same matrix in random dialects", "[files]") {
  std::mt19937_64 random(7);
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Rows<double> rows(1 + random() % 4, std::vector<double>(1 + random() % 4));
    for (auto& row : rows) {
      for (double& value : row) value = std::normal_distribution(0.0, 1e3)(random);
      if (row.size() > 1) row.back() = std::round(row.back());
    }
    check_read(RandomDialect(seed).write(rows), rows, seed % 2 == 0 ? "a.csv" : "a.tsv");
  }
}

CAYLEY_TEST_REAL("load rounds every number of a long table as the C library does", "[files]") {
  std::mt19937_64 random(11);
  const auto digits = [&](unsigned most) { return std::to_string(random()).substr(0, 1 + random() % most); };
  for (const std::string delimiter : {",", ";", "\t", "  "}) {
    const bool has_index = delimiter == "\t";
    std::string text = has_index ? "\tx\ty\tz\n" : "";
    std::vector<TestType> expected;
    for (int row = 0; row < 2000; ++row) {
      if (has_index) text += std::to_string(row) + delimiter;
      for (int col = 0; col < 3; ++col) {
        std::string cell = (random() % 2 == 0 ? "-" : "") + digits(9);
        if (random() % 4 != 0) cell += '.' + digits(9);
        if (random() % 8 == 0) cell += "e-" + digits(1);
        const char* const letters = cell.c_str();
        expected.push_back(static_cast<TestType>(sizeof(TestType) == 4 ? std::strtof(letters, nullptr)
                                                                       : std::strtod(letters, nullptr)));
        if (delimiter == ";") std::ranges::replace(cell, '.', ',');
        text += cell + (col < 2 ? delimiter : "\r\n");
      }
    }
    CAPTURE(delimiter);
    CHECK(std::ranges::equal(load_bytes<TestType>("a.csv", text).to_host(cy::Layout::row_major), expected));
  }
}

TEST_CASE("load is as strict deep in a long table as at its start", "[files]") {
  const auto table = [](const std::string& cell, int odd_row, const std::string& odd_line) {
    std::string text = ";x;y\n";
    for (int row = 0; row < 25000; ++row) {
      text += row == odd_row ? odd_line : std::to_string(row) + ";" + cell + ";7";
      text += std::string(100, ' ') + "\n";
    }
    return text;
  };
  const auto check_fault = [&](const std::string& cell, const std::string& line, const std::string& expected) {
    check_file_error([&] { (void)load_bytes("a.csv", table(cell, 12000, line)); }, "a.csv:12002: " + expected);
  };
  check_fault("0,5", "12000;0,5", "the row ends at column 2");
  check_fault("0,5", "12000;1.234;7", R"("1.234" and "0,5" on line 2 mix)");
  check_fault("5", "12000;1.234;7", "\"1.234\" may have a decimal mark or a thousands separator");
  check_fault("0.5", "12001;0.5;7", "the first column has no name");

  const Mat a = load_bytes("a.csv", table("0,5", 12000, "# note\n\n12000;\"+2,5\";7"));
  CHECK(a.shape() == cy::Shape{25000, 2});
  CHECK(a.block(11999, 0, 3, 2).to_rows() == Rows<double>{{0.5, 7}, {2.5, 7}, {0.5, 7}});
}

TEST_CASE("load counts a CRLF once, wherever it falls in a long file", "[files]") {
  for (const char* start : {"1", "12", "123"}) {
    std::string text = start;
    for (int line = 1; line < 25000; ++line) text += "\r\n1";
    check_file_error([&] { (void)load_bytes("a.csv", text + "x"); }, "a.csv:25000: ");
  }
}

TEST_CASE("load reads complex cells as NumPy, pandas, MATLAB and R write them", "[files]") {
  for (const char* text : {" (1.5e+00-2.0e-01j)  (0.0e+00+3.0e+00j)  (4.0e+00+0.0e+00j)\n", "(1.5-0.2j),3j,(4+0j)\n",
                           "1.5-0.2i,0+3i,4\n", "1,5-0,2i;0+3i;4+0i\n"}) {
    check_read<Complex>(text, {{{1.5, -0.2}, {0, 3}, 4}});
  }
  check_refused("1,2\n3,4+0j\n", "2: column 2 is \"4+0j\", which is complex");
  check_refused<Complex>("1+2j)\n", "1: column 1 is \"1+2j)\", which is not a number");
}

TEST_CASE("load refuses a table with a fault", "[files]") {
  check_refused("", " the file is empty");
  check_refused("x,y\n# nothing\n", " the file has no row of numbers");
  check_refused("PK\3\4\x14\0"s, "1: the file is not plain text");
  check_refused("\"x,y\n1,2\n", "1: a quote is not closed");
  check_refused("1,2\n3,\"4\n", R"(2: column 2 is ""4", which is not a number; a quote is not closed)");
  check_refused("1,2,3\n\n4,5", "3: the row ends at column 2, but the one on line 1 ends at column 3");
  check_refused("1,2\n3,4,5\n", "2: the row ends at column 3");
  check_refused("1,2\n3,four\n", "2: column 2 is \"four\", which is not a number");
  check_refused("1,2\nTotal\n", "2: column 1 is \"Total\", which is not a number");
  check_refused("x,kind\n1,cat\n2,dog\n", "2: the line is neither a row nor a header: column 2 is \"cat\"");
  check_refused<float>("1,1e39\n", "1: column 2 is \"1e39\", which is outside the range of float");
  check_refused("sep=.\n1.2\n", "1: the delimiter is \".\"");
  check_file_error([] { (void)load_bytes("a.csv", in_utf16("1,2", true) + '\0'); }, "a.csv, offset 8: the UTF-16");
}

TEST_CASE("load refuses a missing value", "[files]") {
  check_refused("1,,3\n4,5,6\n", "1: column 2 is empty; write a number, or nan");
  check_refused(",2,3\n4,5,6\n", "1: column 1 is empty");
  check_refused("1\t2\n\t4\n", "2: column 1 is empty");
  check_refused("x,y\n,2\n,4\n", "2: column 1 is empty");
  check_refused("x,y,z\n1,2,\n4,5,\n", "2: column 3 is empty; write a number, or nan");
  check_refused("x,y,z\r\n1,2,3\r\n4,5,\r\n", "3: column 3 is empty");
  check_refused("1.5,\n2.5,1.0\n", "1: column 2 is empty");
  check_refused("1\t2\n3\t\n", "2: column 2 is empty");
  check_refused("x\n1.0\n\"\"\n", "3: column 1 is empty");
  check_refused("1 2\n3 #N/A\n", "2: column 2 is \"#N/A\", which is not a number; write a number, or nan");
}

TEST_CASE("load never takes a faulty first row for a header or a comment", "[files]") {
  for (const std::string cell :
       {"NA", "#N/A", "#DIV/0!", "#WERT!", "TRUE", "-", "5%", "$3", "12kg", "2024-01-04", "\u22123", "1e", "1.2.3"}) {
    check_refused(cell + "\n1\n", "1: column 1 is ");
    check_refused(cell + ",x\n1,2\n", "1: the line is neither a row nor a header");
  }
  for (const std::string first : {"x,2,3", "1,2,x", "1,x", "x,1,2,3", "name,2023,2024", "nan,x,y"}) {
    check_refused(first + "\n\n4,5,6\n", "1: the line is neither a row nor a header");
    check_refused("x,y,z\n" + first + "\n\n4,5,6\n", "2: the line is neither a row nor a header");
  }
}

TEST_CASE("a spreadsheet's error in any language does not turn its row into a comment", "[files]") {
  for (const std::string error : {"#\u041D/\u0414", "#\xCD/\xC4", "#I/T", "#N/a", "#YOK", "#HI\u00C1NYZIK",
                                  "#NEN\u00CD_K_DISPOZICI", "#NOM ?", "#GETTING_DATA", "########"}) {
    const std::string rows = error + ";3\n4;5\n";
    check_refused("1,5;2\n" + rows, "2: column 1 is ");
    check_refused(rows, "1: ");
  }
  for (const std::string comment : {"########", "####;;", "### 2 rows", "#m/s;kg", "#1/2", "#TIME;VALUE", "#7;8"}) {
    check_read(comment + "\n1;2\n", {{1, 2}});
    check_read("1;2\n" + comment + "\n3;4\n", {{1, 2}, {3, 4}});
  }
}

TEST_CASE("load tells a decimal mark from a thousands separator, or refuses", "[files]") {
  check_read("1,234;5\n", {{1.234, 5}});
  check_read("1.234\t5\n", {{1.234, 5}});
  check_read("1.234;0.125\n", {{1.234, 0.125}});
  check_read("1,234\t5\n2,5\t6\n", {{1.234, 5}, {2.5, 6}});
  for (const char* text : {"1.234;5\n", "1,234\t5\n", "\"1,234\",5\n"}) check_refused(text, "1: \"1");
  check_refused("7;8\n1.234;5\n", "2: \"1.234\" may have a decimal mark or a thousands separator");
  check_refused("1.234;0,5\n", R"(1: "0,5" and "1.234" on line 1 mix points and commas)");
  check_refused("0.5,1\n\"1,234\",2\n", R"(2: "1,234" and "0.5" on line 1 mix points and commas)");
  for (const std::string cell : {"1.234,5", "1,234.5", "1,234,567", "1 234", "1'234.5"}) {
    check_refused(cell + ";1\n", "1: column 1 is \"" + cell + "\", which is not a number; write it without thousands");
  }
  check_refused("x,y\n1,5,2,5\n", "2: the row has 4 cells, but the header on line 1 has 2");
}

TEST_CASE("load tells two columns from one with decimal commas, or refuses", "[files]") {
  for (const std::string start : {"", "x,y\n", "Title,\n", "Title\n\n", "sep=,\nTitle\n"}) {
    check_read(start + "1,5\n2,25\n", {{1, 5}, {2, 25}});
  }
  check_read("Title\n1,5\n2,-25\n", {{1, 5}, {2, -25}});
  check_read("sep=;\nx\n1,5\n2,25\n", {{1.5}, {2.25}});
  check_refused("x\n1,5\n2,25\n", "2: each line may be 2 cells, or one number");
  check_refused("1,5\n2\n", "2: the row ends at column 1, but the one on line 1 ends at column 2; for one column with");
  check_refused("x\n1,234.5\n2,345.5\n", "2: each line may be 2 cells");
  for (const char* last : {"2,05", "-0,5", "3,14159265359"}) check_refused("1,5\n"s + last, "1: each line may be 2");
  check_refused("1,5\n2,25\n", "1: each line may be 2 cells", "a.tsv");
}

TEST_CASE("load drops only an index that has no name and counts the rows", "[files]") {
  check_read("id,x\n0,5\n1,6\n", {{0, 5}, {1, 6}});
  check_read("\"Title\"\n\"1\",\"5.5\"\n\"2\",\"6\"\n", {{1, 5.5}, {2, 6}});
  check_read("My data\n1 2 3\n4 5 6\n", {{1, 2, 3}, {4, 5, 6}});
  check_refused(",x\n0,5\n2,6\n", "3: the first column has no name, but \"2\" does not count the rows");
  check_refused("x y\n0 5 6\n1 7 8\n", "1: the line has one name fewer than the table has columns");
  check_refused("\t% change\tb\n0\t7\t3.5\n1\t8\t4.5\n", "1: the line has one name fewer");
  check_refused("\t# of items\n0\t7\n1\t8\n", "1: the line has one name fewer");
  check_read("#\t% change\n0\t7\n1\t8\n", {{0, 7}, {1, 8}});
  check_read("\t# an indented comment\n5\t7\n1\t8\n", {{5, 7}, {1, 8}});
  check_refused("x,y\n0,5,6\n1,7,8\n", "2: the row has 3 cells, but the header on line 1 has 2");
}

TEST_CASE("load refuses a first row of numbers that shows signs of being a header", "[files]") {
  check_refused("0,1\n2.0,3.5\n", "1: the line may be a row, or the column numbers that pandas writes");
  check_refused("\"2023\",\"2024\"\n2,3\n", "1: the line may be a row, or a header, since no other has quotes");
  check_read("\"0,5\",\"1,5\"\n2,3\n", {{0.5, 1.5}, {2, 3}});
  check_read("0,1\n2,3.5\n", {{0, 1}, {2, 3.5}});
  check_read("x,y\n0,1\n2.0,3.5\n", {{0, 1}, {2, 3.5}});
}

TEST_CASE("save writes plain tables, whatever the locale", "[files]") {
  struct German : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
  const std::locale usual = std::locale::global({std::locale(), new German});
  const std::shared_ptr<void> restore(nullptr, [&](void*) { std::locale::global(usual); });

  const Folder folder;
  const Mat a{{0, 1}, {-1234.5, 1e30}};
  cy::save(folder / "a.csv", a);
  CHECK(contents(folder / "a.csv") == "0.0,1.0\n-1234.5,1e+30\n");
  CHECK(cy::load<double>(folder / "a.csv").to_rows() == a.to_rows());
  cy::save(folder / "a.tsv", cy::Matrix<Complex>{{{1, 2}, {0.5, -0.0}}});
  CHECK(contents(folder / "a.tsv") == "1+2j\t0.5-0j\n");
  check_file_error([&] { cy::save(folder / "a.csv", Mat::zeros({0, 3})); }, "the shape of an empty 0x3 matrix");
}

TEST_CASE("load reads the digits", "[files]") {
  const auto path = cy::test::data_path("digits/digits.csv");
  if (!path) CAYLEY_SKIP("CAYLEY_TEST_DATA is not set");
  const Mat digits = cy::load<double>(*path);
  CHECK(digits.shape() == cy::Shape{1797, 65});
  CHECK(digits.block(1, 2, 1, 4).to_rows() == Rows<double>{{0, 12, 13, 5}});
}
