#pragma once

#include <sys/types.h>

#include <sys/resource.h>
#include <filesystem>
#include <functional>
#include <string>

namespace weft::test {

std::string read_file(const std::filesystem::path& path);
void write_text(const std::filesystem::path& path, const std::string& text);
std::size_t occurrences(const std::string& text, const std::string& part);
// The number after the last occurrence of the label. Throws std::runtime_error if there is none.
double number_after(const std::string& text, const std::string& label);

// Polls until the condition holds. Throws std::runtime_error, naming `what`, if it still does not after `seconds`.
void wait_until(const std::string& what, const std::function<bool()>& condition, double seconds = 120);

// A shell command in the background. It ends with this object, or with the program.
class Process {
 public:
  explicit Process(const std::string& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  void send_line(const std::string& line) const;
  bool running();
  // Its exit status, or 128 plus the signal that ended it.
  int wait();
  // Once it has ended.
  double peak_megabytes() const { return static_cast<double>(usage_.ru_maxrss) / 1024; }
  double cpu_seconds() const {
    return static_cast<double>(usage_.ru_utime.tv_sec + usage_.ru_stime.tv_sec) +
           1e-6 * static_cast<double>(usage_.ru_utime.tv_usec + usage_.ru_stime.tv_usec);
  }

 private:
  pid_t id_ = 0;
  int input_ = -1;
  int status_ = -1;
  rusage usage_{};
};

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// A temporary folder in which commands run, with this build's `weft` first on the path.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  const std::filesystem::path& path() const { return path_; }
  // What a command line needs in front of it to run here.
  std::string prelude() const;
  [[nodiscard]] Outcome run(const std::string& command) const;
  // For commands that have to work. Throws std::runtime_error, with their errors, at the first that does not.
  std::string output(const std::string& command) const;

 private:
  std::filesystem::path path_;
};

struct Cost {
  double seconds;
  double megabytes;
};
// Of one program, whose output goes to the file `out`.
Cost cost_of(const Sandbox& sandbox, const std::string& command);

}  // namespace weft::test
