#pragma once

// Files inside a tar or zip archive, read as streams and never unpacked. `dumps.tgz/a/b` names the member `a/b`.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <istream>
#include <memory>
#include <string>

namespace weft {

inline constexpr std::size_t most_archive_members = 10'000;
// Past its first bytes, an archive may unpack to that many times what has been read of it. Dumps pack 10 to 100 times.
inline constexpr std::uint64_t freely_unpacked_bytes = 128U << 20U;
inline constexpr std::uint64_t most_unpacking_ratio = 200;

// Whether this is a file whose name ends as an archive's or a compressed file's does.
bool is_archive(const std::string& path);

// Calls `visit(path, content)` for each file. Throws InputError if the archive is damaged or past the limit.
void each_member(const std::string& archive,
                 const std::function<void(const std::string&, std::unique_ptr<std::istream>)>& visit);

// Null unless the path leads into an archive that has such a member.
std::unique_ptr<std::istream> open_member(const std::string& path);

}  // namespace weft
