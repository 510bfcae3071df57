#include "rig/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <sstream>

#include <weft/basics.hpp>

namespace weft::test {

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

double number_after(const std::string& text, const std::string& label) {
  const std::size_t found = text.rfind(label);
  if (found == std::string::npos) throw std::runtime_error("no '" + label + "' in:\n" + text);
  return std::stod(text.substr(found + label.size()));
}

void write_text(const std::filesystem::path& path, const std::string& text) {
  std::ofstream(path, std::ios::binary) << text;
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

void wait_until(const std::string& what, const std::function<bool()>& condition, double seconds) {
  for (const Stopwatch stopwatch; !condition(); usleep(10'000)) {
    if (stopwatch.seconds() > seconds) throw std::runtime_error("gave up waiting for " + what);
  }
}

Process::Process(const std::string& command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0 || (id_ = fork()) < 0) throw std::runtime_error("cannot start " + command);
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(ends[0], STDIN_FILENO);
    execl("/bin/bash", "bash", "-c", command.c_str(), nullptr);
    _exit(127);
  }
  close(ends[0]);
  input_ = ends[1];
}

Process::~Process() {
  if (running()) kill(id_, SIGKILL);
  wait();
  close(input_);
}

void Process::send_line(const std::string& line) const {
  if (write(input_, (line + "\n").c_str(), line.size() + 1) < 0) throw std::runtime_error("cannot send " + line);
}

bool Process::running() { return status_ < 0 && wait4(id_, &status_, WNOHANG, &usage_) == 0; }

int Process::wait() {
  if (status_ < 0) wait4(id_, &status_, 0, &usage_);
  return WIFEXITED(status_) ? WEXITSTATUS(status_) : 128 + WTERMSIG(status_);
}

Sandbox::Sandbox() {
  std::string pattern = std::filesystem::temp_directory_path() / "weft-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  path_ = pattern;
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Sandbox::prelude() const {
  return fmt::format("cd '{}'; export PATH='{}':$PATH:/usr/sbin; ", path_.string(), WEFT_BINARY_DIR);
}

Outcome Sandbox::run(const std::string& command) const {
  const int status = Process(fmt::format("{}{{ {}\n}} </dev/null >.out 2>.err", prelude(), command)).wait();
  return {status, read_file(path_ / ".out"), read_file(path_ / ".err")};
}

std::string Sandbox::output(const std::string& command) const {
  Outcome outcome = run("set -e; " + command);
  if (outcome.status != 0) throw std::runtime_error(command + " failed: " + outcome.err + outcome.out);
  return std::move(outcome.out);
}

Cost cost_of(const Sandbox& sandbox, const std::string& command) {
  const Stopwatch stopwatch;
  Process process(fmt::format("{}exec {} >out 2>&1", sandbox.prelude(), command));
  process.wait();
  return {stopwatch.seconds(), process.peak_megabytes()};
}

}  // namespace weft::test
