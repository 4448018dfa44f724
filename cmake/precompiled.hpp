// The standard headers that clang-tidy would spend most of its time parsing again, and so gets precompiled.
#include <algorithm>
#include <chrono>
#include <complex>
#include <filesystem>
#include <format>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <ranges>
#include <vector>
