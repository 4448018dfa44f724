// NumPy's .npy files: what is read, what is refused, and what is written.
#include "support/files.hpp"

#include <cayley/cayley.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace {

namespace cy = cayley;
using namespace cy::test;
using namespace std::string_literals;

std::string with_dictionary(const std::string& dictionary, const std::string& entries = "", char version = 1) {
  std::string length{static_cast<char>(dictionary.size() % 256), static_cast<char>(dictionary.size() / 256)};
  if (version > 1) length += "\0\0"s;
  return "\x93NUMPY"s + version + '\0' + length + dictionary + entries;
}

/// As numpy.save writes it, with the entries at offset 128.
std::string npy(const std::string& type, const std::string& shape, const std::string& entries = "",
                const std::string& is_fortran = "False") {
  std::string dictionary = "{'descr': '" + type + "', 'fortran_order': " + is_fortran + ", 'shape': " + shape + ", }";
  dictionary.resize(117, ' ');
  return with_dictionary(dictionary + '\n', entries);
}

template <class Part>
std::string bytes_of(const std::vector<Part>& parts, char order = '<') {
  std::string bytes;
  for (const Part& part : parts) {
    std::string one(reinterpret_cast<const char*>(&part), sizeof(Part));
    if (order == '>') std::ranges::reverse(one);
    bytes += one;
  }
  return bytes;
}

template <class T, class Part>
void check_row(const std::string& type, const std::vector<Part>& parts, const std::vector<T>& expected) {
  for (const char order : {'<', '>'}) {
    CAPTURE(type, order);
    const std::string shape = "(1, " + std::to_string(expected.size()) + ")";
    CHECK(load_bytes<T>("a.npy", npy(order + type, shape, bytes_of(parts, order))).to_rows() == Rows<T>{expected});
  }
}

template <class T = double>
void check_refused(const std::string& bytes, const std::string& expected) {
  check_file_error([&] { (void)load_bytes<T>("a.npy", bytes); }, expected);
}

}  // namespace

TEMPLATE_TEST_CASE("load converts every real NumPy type", "[files]", float, Complex) {
  using T = TestType;
  check_row<T, std::uint8_t>("b1", {0, 1, 255}, {0, 1, 1});
  check_row<T, std::int8_t>("i1", {-128, 127}, {-128, 127});
  check_row<T, std::int16_t>("i2", {-32768, 258}, {-32768, 258});
  check_row<T, std::int32_t>("i4", {-70000, 3}, {-70000, 3});
  check_row<T, std::int64_t>("i8", {INT64_MIN, 3}, {-0x1p63F, 3});
  check_row<T, std::uint8_t>("u1", {255, 3}, {255, 3});
  check_row<T, std::uint16_t>("u2", {65535, 3}, {65535, 3});
  check_row<T, std::uint32_t>("u4", {0x80000000, 3}, {0x1p31F, 3});
  check_row<T, std::uint64_t>("u8", {UINT64_MAX, 3}, {0x1p64F, 3});
  check_row<T, std::uint16_t>("f2", {0x3E00, 0x0001, 0x7BFF, 0xFC00}, {1.5, 0x1p-24F, 65504, -INFINITY});
  check_row<T, float>("f4", {0.1F, -INFINITY}, {0.1F, -INFINITY});
  check_row<T, double>("f8", {-2.5, INFINITY}, {-2.5, INFINITY});
}

CAYLEY_TEST_COMPLEX("load converts both complex NumPy types", "[files]") {
  check_row<TestType, float>("c8", {1, -2, 3, 0.5}, {{1, -2}, {3, 0.5}});
  check_row<TestType, double>("c16", {1, -2, 3, 0.5}, {{1, -2}, {3, 0.5}});
}

TEST_CASE("load takes the first of three dimensions as the page, in either order", "[files]") {
  const std::string twelve = bytes_of<double>({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  const auto load = [&](const std::string& shape, std::size_t entries, const std::string& is_fortran) {
    return load_bytes("a.npy", npy("<f8", shape, twelve.substr(0, entries * 8), is_fortran));
  };
  CHECK(load("(2, 3)", 6, "False").to_rows() == Rows<double>{{0, 1, 2}, {3, 4, 5}});
  CHECK(load("(2, 3)", 6, "True").to_rows() == Rows<double>{{0, 2, 4}, {1, 3, 5}});
  CHECK(load("(2, 2, 3)", 12, "False").page(1).to_rows() == Rows<double>{{6, 7, 8}, {9, 10, 11}});
  CHECK(load("(2, 2, 3)", 12, "True").page(1).to_rows() == Rows<double>{{1, 5, 9}, {3, 7, 11}});
  for (const char* is_fortran : {"False", "True"}) {
    CHECK(load("()", 1, is_fortran).shape() == cy::Shape{1, 1});
    CHECK(load("(3,)", 3, is_fortran).shape() == cy::Shape{3, 1});
    CHECK(load("(0, 4, 5)", 0, is_fortran).shape() == cy::Shape{4, 5, 0});
    CHECK(load("(2000000000, 0, 5)", 0, is_fortran).shape() == cy::Shape{0, 5, 2000000000});
  }
}

TEST_CASE("load reads every version and spelling of a .npy header", "[files]") {
  for (const char version : {'\1', '\2', '\3'}) {
    for (const std::string& dictionary :
         {R"({"shape":(1,2),"fortran_order":False,"descr":"|u1"})"s,
          "{ 'descr' : 'u1', 'fortran_order': True, 'shape': (1L, 2L,) }\n"s,
          "{'descr':'=u1','fortran_order':True,'shape':(1,2)}" + std::string(999, ' ')}) {
      CHECK(load_bytes("a.npy", with_dictionary(dictionary, "\3\4", version)).to_rows() == Rows<double>{{3, 4}});
    }
  }
}

TEST_CASE("load refuses a wrong .npy header", "[files]") {
  check_refused("", "a.npy: the file is empty");
  check_refused("PK\3\4 archive", "; unzip a .npz archive first");
  check_refused(with_dictionary("{}", "", 4), "a.npy, offset 6: the version is 4.0");
  check_refused("\x93NUMPY\2\0\xFF\xFF\xFF\xFF{"s, "offset 8: the header claims 4294967295 bytes, but 1 follow");
  check_refused(with_dictionary("{'descr': '<f8', 'shape': ()}"), "lacks the key \"fortran_order\"");
  check_refused(with_dictionary("{'shape': (), 'shape': ()}"), "an unknown or repeated key, \"shape\"");
  check_refused(with_dictionary("{'descr': [('x', '<f8')]}"), "the entries are records");
  check_refused(with_dictionary("{'descr"), "the header ends inside a string");
  check_refused(npy("<f8", "(1, 1)", "", "1"), "in place of True or False");
  check_refused(npy("<f8", "(-1, 2)"), "offset 61: the header has \"-1, 2)");
  check_refused(npy("<f8", "(1, 1, 1, 1)"), "the array has 4 dimensions");
  for (const char* type : {"|O", "<U3", "<M8[ns]", "<f16", "<c32", "<f3", "<", ""}) {
    check_refused(npy(type, "()"), "the type is \""s + type + "\", but it must be");
  }
}

TEST_CASE("load refuses .npy entries that are missing, extra or do not fit the type", "[files]") {
  const std::string whole = npy("<f8", "(2,)", bytes_of<double>({1, -1e300}));
  for (std::size_t length = 0; length < whole.size(); ++length) check_refused(whole.substr(0, length), "a.npy");
  check_refused(whole.substr(0, 140), "offset 140: the header declares 16 bytes of entries, but 12 follow");
  check_refused(whole + whole, "offset 144: the header declares 16 bytes of entries, but 160 follow");
  check_refused(npy("<f8", "(1000000, 1000000)"), "declares 8000000000000 bytes of entries, but 0 follow");
  for (const char* shape : {"(4294967296, 4294967296)", "(0, 4294967296, 4294967296)", "(99999999999999999999,)"}) {
    check_refused(npy("<f8", shape), "the shape is past the limit");
  }
  check_refused<float>(whole, "offset 136: the value is -1e+300, which is outside the range of float");
  check_refused(npy("<c8", "()", bytes_of<float>({1, 0})), "the entries are complex");
}

TEST_CASE("a .npy file that several threads read comes back whole", "[files]") {
  const Folder folder;
  const Mat a = Mat::uniform({2049, 1537}, 1);
  cy::save(folder / "a.npy", a);
  CHECK(max(abs(cy::load<double>(folder / "a.npy") - a)).value() == 0);
}

TEST_CASE("save writes the bytes that numpy.save does", "[files]") {
  const Folder folder;
  const Mat a{{1, 2, 3, 4}, {5, 6, 7, 8}};
  cy::save(folder / "a.npy", a.block(0, 1, 2, 2));
  CHECK(contents(folder / "a.npy") == npy("<f8", "(2, 2)", bytes_of<double>({2, 6, 3, 7}), "True"));
  cy::save(folder / "a.npy", to_pages(a, 2, 2, cy::Layout::row_major));
  CHECK(contents(folder / "a.npy") == npy("<f8", "(2, 2, 2)", bytes_of<double>({1, 2, 3, 4, 5, 6, 7, 8})));
}
