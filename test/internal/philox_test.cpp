#include "backend/element/random.hpp"
#include "support/catch.hpp"

namespace cayley::test {

TEST_CASE("the generator is Philox4x32-10", "[random]") {
  // The known answers that its authors publish with Random123.
  const element::RandomBits zeros = element::philox(0, 0, 0);
  CHECK(zeros.first == 0xe169c58d'6627e8d5);
  CHECK(zeros.second == 0x9b00dbd8'bc57ac4c);
  const element::RandomBits pi = element::philox(0x299f31d0'a4093822, 0x03707344'13198a2e, 0x85a308d3'243f6a88);
  CHECK(pi.first == 0x94fdcceb'd16cfe09);
  CHECK(pi.second == 0x24126ea1'5001e420);
}

}  // namespace cayley::test
