// What is read and refused as Matrix Market, and what saving promises in every format.
#include "support/files.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

#include <cayley/cayley.hpp>

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <limits>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace {

namespace cy = cayley;
using namespace cy::test;
using namespace std::string_literals;

std::string mtx(const std::string& text) { return "%%MatrixMarket matrix " + text; }

template <class T = double>
Rows<T> rows_of(const std::string& text) {
  return load_bytes<T>("a.mtx", mtx(text)).to_rows();
}

/// `expected` begins with the number of the line.
template <class T = double>
void check_refused(const std::string& text, const std::string& expected) {
  check_file_error([&] { (void)load_bytes<T>("a.mtx", text); }, "a.mtx:" + expected);
}

/// Any bit pattern, and often an extreme value.
template <class R>
R random_real(std::mt19937_64& random) {
  using Limits = std::numeric_limits<R>;
  using Bits = std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t>;
  const std::vector<R> extremes{0, Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity(), NAN};
  if (random() % 4 != 0) return std::bit_cast<R>(static_cast<Bits>(random()));
  const R extreme = extremes[random() % extremes.size()];
  return random() % 2 == 0 ? extreme : -extreme;
}

template <class T>
bool identical(const T& a, const T& b) {
  const auto same = [](auto x, auto y) {
    return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
  };
  return same(std::real(a), std::real(b)) && same(std::imag(a), std::imag(b));
}

}  // namespace

CAYLEY_TEST_ALL("load reads every real field into every type", "[files]") {
  const Rows<TestType> expected{{1, 3, 0}, {-2, 4, 6}};
  for (const std::string field : {"real", "double", "integer"}) {
    CHECK(rows_of<TestType>("array " + field + " general\n2 3\n1\n-2\n3\n4\n0\n6\n") == expected);
    CHECK(rows_of<TestType>("coordinate " + field + " general\n2 3 5\n2 3 6\n1 1 1\n2 1 -2\n1 2 3\n2 2 4\n") ==
          expected);
  }
  CHECK(rows_of<TestType>("array unsigned-integer general\n1 2\n7\n8\n") == Rows<TestType>{{7, 8}});
  CHECK(rows_of<TestType>("coordinate pattern general\n2 3 2\n1 3\n2 1\n") == Rows<TestType>{{0, 0, 1}, {1, 0, 0}});
}

TEST_CASE("load fills in the other triangle", "[files]") {
  CHECK(rows_of("array real symmetric\n3 3\n1\n2\n3\n4\n5\n6\n") == Rows<double>{{1, 2, 3}, {2, 4, 5}, {3, 5, 6}});
  CHECK(rows_of("array real skew-symmetric\n3 3\n1\n2\n3\n") == Rows<double>{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}});
  CHECK(rows_of("array real skew-symmetric\n1 1\n") == Rows<double>(1, {0.0}));
  CHECK(rows_of("coordinate real skew-symmetric\n2 2 1\n2 1 5\n") == Rows<double>{{0, -5}, {5, 0}});
  CHECK(rows_of("coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n") == Rows<double>{{1, 1}, {1, 0}});

  const Complex z(2, 3);
  const Rows<Complex> hermitian{{1, std::conj(z)}, {z, 4}};
  CHECK(rows_of<Complex>("array complex hermitian\n2 2\n1 0\n2 3\n4 0\n") == hermitian);
  CHECK(rows_of<Complex>("coordinate complex hermitian\n2 2 3\n1 1 1 0\n1 2 2 -3\n2 2 4 0\n") == hermitian);
  CHECK(rows_of<Complex>("coordinate complex symmetric\n2 2 1\n2 1 2 3\n") == Rows<Complex>{{0, z}, {z, 0}});
  CHECK(rows_of<Complex>("array complex skew-symmetric\n2 2\n2 3\n") == Rows<Complex>{{0, -z}, {z, 0}});
}

TEST_CASE("load sums repeated entries, and counts a mirror entry once", "[files]") {
  CHECK(rows_of("coordinate real general\n1 2 3\n1 2 1\n1 1 7\n1 2 0.5\n") == Rows<double>{{7, 1.5}});
  CHECK(rows_of("coordinate real symmetric\n2 2 2\n2 1 1\n2 1 2\n") == Rows<double>{{0, 3}, {3, 0}});
  CHECK(rows_of("coordinate real symmetric\n2 2 2\n2 1 3\n1 2 3\n") == Rows<double>{{0, 3}, {3, 0}});
  CHECK(rows_of("coordinate real skew-symmetric\n2 2 2\n2 1 3\n1 2 -3\n") == Rows<double>{{0, -3}, {3, 0}});
}

TEST_CASE("load reads files as people save them", "[files]") {
  const std::vector<std::string> texts{
      mtx("coordinate real general\r\n% note\r\n2 3 2\r\n1 3 150\r\n2 1 -0.25\r\n"),
      mtx("coordinate real general\r2 3 2\r1 3 150\r2 1 -0.25\r"),
      "\xEF\xBB\xBF" + mtx("coordinate real general\n2 3 2\n1 3 150\n2 1 -0.25"),
      "\n" + mtx("coordinate real general \n\n%\n % caf\xE9\n2 3 2\n\n1 3 150\n% note\n2 1 -0.25\n\n%end\n \n"),
      mtx("\tcoordinate  real\tgeneral\n  2\t3\t2\n\t1   3\t150\t\n2 1 -0.25 \n"),
      "%%matrixmarket MATRIX Coordinate REAL General\n2 3 2\n1 3 150\n2 1 -0.25\n",
      mtx("coordinate real general\n+2 +3 +2\n+1 03 +150.\n2 1 -.25\n"),
      mtx("coordinate real general\n2 3 2\n1 3 0.15D+03\n2 1 -2.5d-1\n"),
      mtx("coordinate real general\n2 3 2\n1 3 1.5E+002\n2 1 -25e-2\n"),
  };
  for (const std::string& text : texts) {
    CAPTURE(text);
    CHECK(load_bytes("a.mtx", text).to_rows() == Rows<double>{{0, 0, 150}, {-0.25, 0, 0}});
  }
}

TEST_CASE("load rounds once, to the nearest value of the type", "[files]") {
  // Just above halfway between two floats. By way of a double it would land on halfway, and round down.
  CHECK(rows_of<float>("array real general\n1 1\n1.00000005960464477539063\n")[0][0] == std::nextafter(1.0F, 2.0F));
  CHECK(identical(rows_of<float>("array real general\n1 1\n-1e-60\n")[0][0], -0.0F));
  CHECK(identical(rows_of("array real general\n1 1\n1D-400\n")[0][0], 0.0));
  for (const std::string& tiny : {"1e-5000"s, "1e-99999999999999999999"s, "0." + std::string(6000, '0') + "1e+500"}) {
    CHECK(identical(rows_of("array real general\n1 1\n-" + tiny)[0][0], -0.0));
  }
  CHECK(rows_of("array real general\n1 2\n+Inf\n-INFINITY\n") == Rows<double>{{INFINITY, -INFINITY}});
  CHECK(std::isnan(rows_of("coordinate real symmetric\n2 2 2\n2 1 NaN\n1 2 nan\n")[0][1]));
}

TEST_CASE("load refuses a wrong header", "[files]") {
  check_refused("", " the file is empty");
  check_refused("2 2\n1\n2\n3\n4\n", "1: the file begins with \"2\", not %%MatrixMarket");
  check_refused("\x1f\x8b\x08\0"s,
                R"(1: the file begins with "\x1f\x8b\x08\x00", not %%MatrixMarket; it must be plain)");
  check_refused("\xff\xfe%\0%\0M\0"s, "1: the file begins with \"%%M\"");
  check_refused("%%MatrixMarket vector array real general\n", "1: the object is \"vector\"");
  check_refused(mtx("dense real general\n"), "1: the format is \"dense\", but it must be one of: array, coordinate");
  check_refused(mtx("array real\n1 1\n1\n"), "1: the line ends before the symmetry");
  check_refused(mtx("array real general extra\n"), "1: the line should end before \"extra\"");
  check_refused(mtx("array pattern general\n1 1\n"), "1: a pattern has no values");
  check_refused(mtx("coordinate pattern skew-symmetric\n2 2 0\n"), "1: a pattern has no values");
  check_refused(mtx("array complex general\n1 1\n1 0\n"), "1: the entries are complex");
  check_refused(mtx("array real general\n% note\n"), "2: the file ends before its size line");
  check_refused(mtx("array real general\n-1 1\n"), "2: the number of rows is \"-1\"");
  check_refused(mtx("array real general\n1 1 1\n1\n"), "2: the line should end before \"1\"");
  check_refused(mtx("coordinate real general\n1 1\n1\n"), "2: the line ends before the number of entries");
  check_refused(mtx("array real symmetric\n2 3\n"), "2: the matrix is 2x3, but its symmetry needs a square");
}

TEST_CASE("load refuses sizes that the file cannot back", "[files]") {
  check_refused(mtx("array real general\n1000000 1000000\n1\n"), "2: 1000000000000 entries cannot fit in a file of");
  check_refused(mtx("array real general\n4294967296 4294967296\n"), "2: a dense 4294967296x4294967296 matrix is past");
  check_refused(mtx("array real general\n99999999999999999999 1\n"), "2: the number of rows is");
  check_refused(mtx("coordinate real general\n2 2 9000000000000000000\n"), "2: 9000000000000000000 entries cannot fit");
  check_refused(mtx("coordinate real general\n32768 32769 0\n"), "2: a dense 32768x32769 matrix is past the limit");
  CHECK(load_bytes("a.mtx", mtx("array real general\n0 2000000000\n")).shape() == cy::Shape{0, 2000000000});
}

TEST_CASE("load refuses wrong entries", "[files]") {
  const std::string general = mtx("coordinate real general\n2 3 2\n1 1 1\n");
  check_refused(general, "3: the file ends after 1 of its 2 entries");
  check_refused(general + "2 3", "4: the line ends before the value");
  check_refused(general + "2 3 1\n\n2 2 1\n", "6: the file goes on after the 2 entries");
  check_refused(general + "2 3 1 0\n", "4: the line should end before \"0\"");
  check_refused(general + "0 3 1\n", "4: the row is \"0\", but it must be from 1 to 2");
  check_refused(general + "3 2 1\n", "4: the row is \"3\", but it must be from 1 to 2");
  check_refused(general + "2 4 1\n", "4: the column is \"4\", but it must be from 1 to 3");
  check_refused(general + "2 1.5 1\n", "4: the column is \"1.5\", which is not a whole number");
  check_refused(general + "2 3 1,5\n", "4: the value is \"1,5\", which is not a number; write a decimal point");
  for (const char* word : {"one", "1.5e", "1.5D-", "-", "+", ".", "+-1", "0x10", "1.2.3", "1.0+100", "5%"}) {
    check_refused(general + "2 3 " + word, "4: the value is \""s + word + "\", which is not a number");
  }
  check_refused(general + "2 3 1e309\n", "4: the value is \"1e309\", which is outside the range of double");
  check_refused<float>(general + "2 3 -1D39\n", "4: the value is \"-1D39\", which is outside the range of float");
  check_refused(general + "2 3 " + std::string(1000000, '9'), "4: the value is \"" + std::string(40, '9') + "...\"");

  check_refused(mtx("array real general\n2 2\n1 2\n3 4\n"), "3: the line should end before \"2\"");
  check_refused(mtx("array real symmetric\n2 2\n1\n2\n2\n3\n"), "6: the file goes on after the 3 entries");
  check_refused(mtx("array integer general\n1 1\n1.5\n"), "3: the value is 1.5, but the banner says integer");
  check_refused(mtx("coordinate real general\n1 1 2\n1 1 1e308\n1 1 1e308\n"), "4: the sum of the repeats of entry");
  check_refused<Complex>(mtx("array complex general\n1 1\n1"), "3: the line ends before the imaginary part");
}

TEST_CASE("load refuses entries that contradict the symmetry", "[files]") {
  check_refused(mtx("coordinate real symmetric\n2 2 2\n2 1 3\n1 2 4\n"), "3: entries (2, 1) and (1, 2) contradict");
  check_refused(mtx("coordinate real skew-symmetric\n2 2 2\n1 2 3\n2 1 3\n"), "3: entries (1, 2) and (2, 1)");
  check_refused(mtx("coordinate real skew-symmetric\n2 2 1\n2 2 3\n"), "3: the diagonal of a skew-symmetric matrix");
  check_refused<Complex>(mtx("array complex hermitian\n1 1\n1 2\n"), "3: the diagonal of a hermitian matrix");
}

TEST_CASE("load and save refuse paths that are not matrix files", "[files]") {
  const Folder folder;
  const Mat a{{1, 2}};
  fs::create_directory(folder / "folder.mtx");
  fs::create_symlink("loop.mtx", folder / "loop.mtx");
  REQUIRE(::mkfifo((folder / "pipe.mtx").c_str(), 0600) == 0);

  for (const char* name : {"folder.mtx", "loop.mtx", "pipe.mtx", "missing/a.mtx", "a.txt", "a.mtx.gz", "mtx",
                           "missing/a.npy", "missing/a.csv"}) {
    const std::string path = folder / name;
    check_file_error([&] { (void)cy::load<double>(path); }, "load: " + path + ": ");
    check_file_error([&] { cy::save(path, a); }, "save: " + path + ": ");
  }
  check_file_error([&] { cy::save(folder / "a.txt", a); },
                   "the extension names the format, and must be .mtx or .npy or .csv or .tsv");
  CHECK(folder.file_count() == 3);
}

CAYLEY_TEST_ALL("save then load gives the same bits", "[files]") {
  const Folder folder;
  std::mt19937_64 random(20240229);
  for (const std::string name : {"a.MTX", "a.npy", "a.csv", "a.tsv"}) {
    for (int trial = 0; trial < 20; ++trial) {
      const unsigned least = name.ends_with("sv") ? 1 : 0;
      const cy::Shape shape{least + random() % 8, least + random() % 8, name == "a.npy" ? random() % 4 : 1};
      std::vector<TestType> values(static_cast<std::size_t>(shape.rows * shape.cols * shape.pages));
      for (TestType& value : values) {
        value = random_real<cy::Real<TestType>>(random);
        if constexpr (cy::ComplexElement<TestType>) value.imag(random_real<cy::Real<TestType>>(random));
      }
      cy::save(folder / name, cy::Matrix<TestType>::from_host(values, shape, cy::Layout::col_major));
      const auto loaded = cy::load<TestType>(folder / name);

      CAPTURE(name, trial);
      REQUIRE(loaded.shape() == shape);
      const std::vector<TestType> back = loaded.to_host(cy::Layout::col_major);
      CHECK(std::ranges::equal(back, values, identical<TestType>));
      if (name == "a.npy") CHECK(std::ranges::equal(std::as_bytes(std::span(back)), std::as_bytes(std::span(values))));
    }
  }
  CHECK(folder.file_count() == 4);
}

TEST_CASE("save and load move a large matrix in parts", "[files]") {
  const Folder folder;
  const auto check_round_trip = [&](const std::string& name, const cy::Shape& shape) {
    std::vector<double> values(static_cast<std::size_t>(shape.rows * shape.cols * shape.pages));
    std::iota(values.begin(), values.end(), 0.5);
    cy::save(folder / name, Mat::from_host(values, shape, cy::Layout::col_major));
    const Mat loaded = cy::load<double>(folder / name);
    const bool is_same = loaded.shape() == shape && loaded.to_host(cy::Layout::col_major) == values;
    CAPTURE(name, shape);
    CHECK(is_same);
  };
  for (const cy::Shape& shape : {cy::Shape{701, 403}, {701, 403, 2}, {3, 5, 20011}, {17, 20011, 2}}) {
    check_round_trip("a.npy", shape);
  }
  check_round_trip("a.csv", {17, 20011});
}

TEST_CASE("a saved float survives being read by way of a double", "[files]") {
  const Folder folder;
  const float awkward = 7.038531e-26F;
  cy::save(folder / "a.csv", cy::Matrix<float>{{awkward}});
  CHECK(static_cast<float>(cy::load<double>(folder / "a.csv").at(0, 0)) == awkward);
}

TEST_CASE("save writes views and expressions as plain arrays", "[files]") {
  const Folder folder;
  const Mat a{{1, 0.1, 3}, {4, -5e30, 6}};
  cy::save(folder / "a.mtx", a.block(0, 1, 2, 2));
  CHECK(contents(folder / "a.mtx") == mtx("array real general\n2 2\n0.1\n-5e+30\n3\n6\n"));
  cy::save(folder / "a.mtx", transpose(a.row(0)) * Complex(1, 2));
  CHECK(contents(folder / "a.mtx") == mtx("array complex general\n3 1\n1 2\n0.1 0.2\n3 6\n"));
}

TEST_CASE("a save that fails leaves the old file whole", "[files]") {
  const Mat a = Mat::ones({100, 100}).to(cy::Device::cpu());
  rlimit usual{};
  REQUIRE(::getrlimit(RLIMIT_FSIZE, &usual) == 0);
  const auto save_without_room = [&](const std::string& path) {
    // Lifted before Catch2 reports anything, since its output may go to a file too.
    const std::shared_ptr<void> restore(nullptr, [&, handler = std::signal(SIGXFSZ, SIG_IGN)](void*) {
      ::setrlimit(RLIMIT_FSIZE, &usual);
      std::signal(SIGXFSZ, handler);
    });
    const rlimit small{1000, usual.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &small);
    cy::save(path, a);
  };

  for (const char* name : {"a.mtx", "a.npy", "a.csv"}) {
    const Folder folder;
    const std::string path = folder / name;
    std::ofstream(path) << "old";
    check_file_error([&] { save_without_room(path); }, "save: " + path + ": File too large");
    if (!path.ends_with(".npy")) {
      check_file_error([&] { cy::save(path, Mat::ones({2, 2, 3})); }, "holds one page, but the matrix has 3");
    }
    CHECK(contents(path) == "old");
    CHECK(folder.file_count() == 1);
  }
}

TEST_CASE("save follows links and keeps permissions", "[files]") {
  const Folder folder;
  fs::create_directory(folder / "data");
  fs::create_symlink("data/link", folder / "a.mtx");
  fs::create_symlink("target.mtx", folder / "data/link");
  const std::string target = folder / "data/target.mtx";

  cy::save(folder / "a.mtx", Mat{{1, 2}});
  std::ofstream(folder / "ordinary") << "text";
  CHECK(fs::status(target).permissions() == fs::status(folder / "ordinary").permissions());

  const fs::perms unusual = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(target, unusual);
  cy::save(folder / "a.mtx", Mat{{3, 4}});
  CHECK(fs::is_symlink(folder / "a.mtx"));
  CHECK(fs::status(target).permissions() == unusual);
  CHECK(cy::load<double>(target).to_rows() == Rows<double>{{3, 4}});

  if (::geteuid() == 0) CAYLEY_SKIP("root may write to a write-protected file");
  fs::permissions(target, fs::perms::owner_read);
  check_file_error([&] { cy::save(target, Mat{{5, 6}}); }, "Permission denied");
}

TEST_CASE("load reads the SuiteSparse collection", "[files]") {
  const auto folder = cy::test::data_path("matrices/");
  if (!folder) CAYLEY_SKIP("CAYLEY_TEST_DATA is not set");

  const Mat west = cy::load<double>(*folder + "west0067.mtx");
  CHECK(west.shape() == cy::Shape{67, 67});
  CHECK(west.at(4, 0) == -0.2788416);
  const Mat bus = cy::load<double>(*folder + "494_bus.mtx");
  CHECK(bus.at(493, 493) == 110.9479);
  CHECK(bus.to_host(cy::Layout::row_major) == bus.to_host(cy::Layout::col_major));
  CHECK(sum(cy::load<float>(*folder + "gent113.mtx")).value() == 655);
  CHECK(cy::load<Complex>(*folder + "young1c.mtx").at(840, 840) == Complex(-218.46, 0));
}
