#include "command.hpp"

#include <array>
#include <csignal>
#include <exception>

namespace weft::cli {
namespace {

std::atomic<bool> is_interrupted = false;
std::atomic<int> caught_signal = 0;

extern "C" void note_signal(int number) {
  caught_signal = number;
  is_interrupted = true;
}

}  // namespace

void tidily(const std::function<void()>& work) {
  constexpr std::array numbers{SIGINT, SIGTERM, SIGHUP};
  std::array<struct sigaction, numbers.size()> before{};
  struct sigaction noting {};
  noting.sa_handler = note_signal;
  noting.sa_flags = static_cast<int>(SA_RESETHAND);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    sigaction(numbers.at(i), nullptr, &before.at(i));
    // As under nohup.
    if (before.at(i).sa_handler != SIG_IGN) sigaction(numbers.at(i), &noting, nullptr);
  }
  std::exception_ptr failure;
  try {
    run_cancellable(is_interrupted, work);
  } catch (...) {
    failure = std::current_exception();
  }
  for (std::size_t i = 0; i < numbers.size(); ++i) sigaction(numbers.at(i), &before.at(i), nullptr);
  if (is_interrupted) std::raise(caught_signal);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace weft::cli
