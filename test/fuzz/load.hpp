// What must hold for a file with any contents.
#pragma once

#include <string>

namespace cayley::test {

/// Loads the bytes as a file of that format: mtx, npy or csv. Throws if that ends in anything but a matrix or a
/// FileError, takes memory out of proportion, or contradicts another way of reading the same values.
void check_loading(const std::string& format, const std::string& bytes);

}  // namespace cayley::test
