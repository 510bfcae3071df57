#pragma once

// What the parts of the module weft._core share. They are thin: the package gives them names, defaults and types.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <future>
#include <weft/report.hpp>
#include <weft/threads.hpp>

namespace weft::python {

namespace nb = nanobind;

inline std::atomic<unsigned> most_threads = 0;

// Runs it on a thread of its own, while other Python threads go on and this one watches for Ctrl-C.
template <class Work>
auto interruptibly(Work work) {
  std::atomic<bool> stop = false;
  std::optional<decltype(work())> result;
  auto done = std::async(std::launch::async, [&] {
    with_threads(most_threads, [&] { run_cancellable(stop, [&] { result.emplace(work()); }); });
  });
  const auto has_ended = [&] {
    const nb::gil_scoped_release unlocked;
    return done.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  while (!has_ended()) {
    if (!stop && PyErr_CheckSignals() != 0) stop = true;
  }
  if (stop) throw nb::python_error();
  done.get();
  return std::move(*result);
}

// The function, as one that Python calls interruptibly. It must not touch Python's objects.
template <class Result, class... Arguments>
auto long_call(Result (*function)(Arguments...)) {
  return [function](Arguments... arguments) { return interruptibly([&] { return function(arguments...); }); };
}

template <class Number>
nb::object array_of(std::vector<Number> values, std::initializer_list<std::size_t> shape) {
  return nb::ndarray<nb::numpy, Number>(values.data(), shape).cast(nb::rv_policy::copy);
}

template <class Number>
using Matrix = nb::ndarray<const Number, nb::ndim<2>, nb::device::cpu>;

template <class Number>
void require_size(const Matrix<Number>& matrix, const char* name, std::size_t rows, const char* row,
                  std::size_t columns, const char* column) {
  if (matrix.shape(0) != rows || matrix.shape(1) != columns)
    throw InputError(
        fmt::format("{} a row for each of {} {} and a column for each of {} {}", name, rows, row, columns, column));
}

// A description may hold any bytes.
inline nb::str text_of(const std::string& bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

// A document with the result that it refers to, and with the other files that its command can write.
struct Report {
  std::shared_ptr<const void> result;
  Document document;
  std::map<std::string, std::function<std::string()>> outputs{};
};

template <class Result>
std::shared_ptr<const Result> kept(Result result) {
  return std::make_shared<const Result>(std::move(result));
}

template <class Result, class... More>
Report report_on(const std::shared_ptr<const Result>& result, const More&... more) {
  Report report{result, document_of(*result, more...)};
  if constexpr (requires { faults_csv(result->faults); })
    report.outputs["csv"] = [result] { return faults_csv(result->faults); };
  return report;
}

// The flags of `weft route` by name, flows as a matrix of hosts, and the text of a file of jobs.
struct Settings {
  std::map<std::string, std::string> flags;
  std::optional<Matrix<double>> flows;
  std::string jobs;
};
RouteRequest request_of(const Fabric& fabric, const std::string& engine, const Settings& settings);
std::vector<Flow> flows_of(const Fabric& fabric, const Matrix<double>& matrix);

inline SavedRouting saved(const Assessment& routing) { return {routing.fabric, routing.checked.routing}; }

void add_fabrics(nb::module_& module);
void add_routings(nb::module_& module);
void add_changes(nb::module_& module);
void add_diagnoses(nb::module_& module);
void add_simulator(nb::module_& module);

}  // namespace weft::python
