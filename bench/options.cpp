#include "options.hpp"

#include <CLI/CLI.hpp>

#include "case.hpp"

namespace bench {
namespace {

constexpr const char* description =
    "Times Cayley's public calls, checks their results, and compares them in the same run with the direct\n"
    "cuBLAS, cuSOLVER or cudaMemcpy call on a GPU, or with Eigen on the CPU. CAYLEY_DEVICE chooses the device.";

constexpr const char* footer = R"(Sizes:
  N, RxC or RxCxP    a square matrix, rows x columns, or a batch of P pages
  MxNxK or MxNxKxP   for gemm: M x K times K x N
  SIZE:block         the operands are block views of larger matrices

Examples:
  cayley-bench --ops gemm,inverse --sizes 1000,4096 --types float,double
  cayley-bench --ops solvers --matrix west0479.mtx
  cayley-bench --targets --json results.json

The exit status is 1 if a row failed or its result was wrong, and 2 for bad arguments. A missed target is only reported.)";

}  // namespace

std::variant<Options, int> parse_options(int argc, char** argv) {
  Options options;
  std::vector<std::string> type_words(type_names.begin(), type_names.end());
  type_words.emplace_back("all");

  CLI::App app(description, "cayley-bench");
  app.footer(footer);
  app.add_flag("-l,--list", options.list, "List the operations and their groups");
  app.add_option("-o,--ops", options.operations, "Operations, groups or all (default: gemm,inverse)")
      ->delimiter(',')
      ->type_name("NAME,...");
  auto* sizes = app.add_option("-s,--sizes", options.sizes, "Sizes (default: each operation's own, for the device)")
                    ->delimiter(',')
                    ->type_name("SIZE,...");
  app.add_option("-t,--types", options.types, "float, double, cfloat, cdouble or all (default: double)")
      ->delimiter(',')
      ->check(CLI::IsMember(type_words).description(""))
      ->type_name("TYPE,...");
  auto* matrix = app.add_option("-m,--matrix", options.matrix_file, "Your own matrix, as A in products and solvers")
                     ->type_name("FILE")
                     ->excludes(sizes);
  app.add_flag("--targets", options.targets, "Measure every figure that has a target; --ops narrows them");
  app.add_flag("--tiny", options.tiny, "Use tiny sizes, to see that everything works")->excludes(sizes, matrix);
  app.add_option("--seconds", options.seconds, "How long to sample each row, after at least 7 samples (default: 0.08)")
      ->check(CLI::Range(0.0, 3600.0).description(""))
      ->type_name("S");
  app.add_option("-j,--json", options.json_file, "Also write JSON to FILE; with -, print JSON and no table")
      ->type_name("FILE");
  app.add_option("--kernel-cache", options.kernel_cache,
                 "Keep compiled formulas in DIR (default: an empty temporary one)")
      ->type_name("DIR");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : usage_error;
  }
  return options;
}

}  // namespace bench
