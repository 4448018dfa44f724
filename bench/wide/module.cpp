// The C functions through which wide.py runs the statements. One case is current at a time.
#include "statement.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <exception>
#include <memory>

namespace wide {

/// Entries in the current device's memory, as (pages, rows, columns), with strides in entries.
struct Array {
  const void* data;
  std::array<Index, 3> shape, strides;
};

namespace {

template <class A>
Array array_of(const A& a) {
  return {a.data(), {a.pages(), a.rows(), a.cols()}, {a.page_stride(), a.row_stride(), a.leading_dimension()}};
}

/// The operands of one family, size and type.
class Case {
 public:
  virtual ~Case() = default;

  [[nodiscard]] virtual std::vector<std::string> names() const = 0;
  [[nodiscard]] virtual Array operand(std::string_view name) const = 0;
  /// Sets the calls. That of Eigen is empty on a GPU, and where Eigen has no such statement.
  virtual void choose(const std::string& name) = 0;

  Call cayley, eigen;
};

template <class T>
class TypedCase final : public Case {
 public:
  TypedCase(Family family, const Shape& shape, bool is_block) : operands_(family, shape, is_block) {
    std::erase_if(ours_, [&](const CayleyStatement<T>& statement) { return statement.family != family; });
    if (cy::current_device().is_gpu()) return;
    add_eigen_entries(theirs_);
    add_eigen_solvers(theirs_);
  }

  [[nodiscard]] std::vector<std::string> names() const override {
    std::vector<std::string> names(ours_.size());
    std::ranges::transform(ours_, names.begin(), &CayleyStatement<T>::name);
    return names;
  }

  [[nodiscard]] Array operand(std::string_view name) const override {
    if (name != "host") return array_of(operands_.named(name));
    return array_of(
        cy::view_of(operands_.host.data(), operands_.a.shape(), cy::Layout::col_major, {}, cy::Device::cpu()));
  }

  void choose(const std::string& name) override {
    const CayleyStatement<T>& statement = *std::ranges::find(ours_, name, &CayleyStatement<T>::name);
    cayley = {[&] { statement.run(operands_); }, [&] { return statement.result(operands_); }};
    eigen = theirs_.contains(name) ? theirs_.at(name)(operands_, cayley.result().shape()) : Call();
  }

 private:
  Operands<T> operands_;
  std::vector<CayleyStatement<T>> ours_ = cayley_statements<T>();
  EigenStatements<T> theirs_;
};

std::unique_ptr<Case> current;
Result last_result;
std::string text;

/// Null, or the message of what the work threw.
template <class Work>
const char* attempt(const Work& work) {
  try {
    work();
    return nullptr;
  } catch (const std::exception& error) {
    return (text = error.what()).c_str();
  }
}

const Call& call_of(bool is_eigen) { return is_eigen ? current->eigen : current->cayley; }

}  // namespace

extern "C" {

const char* device_name() { return (text = cy::current_device().name()).c_str(); }

/// The family and the type are positions in `Family` and in BLAS's order.
const char* open_case(int family, int type, const Shape* shape, bool is_block) {
  return attempt([&] {
    current.reset();
    const auto open = [&]<class T>(T) {
      current = std::make_unique<TypedCase<T>>(static_cast<Family>(family), *shape, is_block);
    };
    if (type == 0) open(float());
    if (type == 1) open(double());
    if (type == 2) open(std::complex<float>());
    if (type == 3) open(std::complex<double>());
    cy::synchronize();
  });
}

const char* statement_names() {
  text.clear();
  for (const std::string& name : current->names()) text += name + ' ';
  return text.c_str();
}

const char* get_operand(const char* name, Array* array) {
  return attempt([&] { *array = current->operand(name); });
}

const char* choose(const char* name, bool* has_eigen) {
  return attempt([&] {
    current->choose(name);
    *has_eigen = current->eigen.run != nullptr;
  });
}

/// In complex double, and valid until the next one.
const char* get_result(bool is_eigen, Array* array) {
  return attempt([&] {
    last_result = call_of(is_eigen).result();
    *array = array_of(last_result);
    cy::synchronize();
  });
}

/// The seconds that each of that many calls takes, with the last result complete.
const char* time_calls(bool is_eigen, int calls, double* seconds) {
  return attempt([&] {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) call_of(is_eigen).run();
    cy::synchronize();
    *seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  });
}
}

}  // namespace wide
