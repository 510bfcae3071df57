#pragma once

#include <memory>
#include <optional>
#include <string>

namespace weft {

// The ranks of one MPI job. The caller lets only one thread use it at a time.
class Messenger {
 public:
  struct Message {
    int from;
    std::string text;
  };

  virtual ~Messenger() = default;
  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual void send(int to, const std::string& text) = 0;
  // Does not wait.
  virtual std::optional<Message> receive() = 0;
  // Every rank calls this after a good run. One that exits without it makes the launcher end the others.
  virtual void finish() = 0;
};

// Null unless mpirun or srun has started several ranks.
std::unique_ptr<Messenger> join_ranks();

}  // namespace weft
