// Preloaded, it makes the disk full once about two routing folders have been written.

#include <cerrno>

extern "C" [[gnu::visibility("default")]] int fsync(int /*file*/) {
  static int files = 0;
  if (++files <= 20) return 0;
  errno = ENOSPC;
  return -1;
}
