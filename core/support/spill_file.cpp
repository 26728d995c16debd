#include "core/support/spill_file.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "orrery/error.h"

namespace orrery::support {

SpillFile::SpillFile() {
    const char* folder = std::getenv("TMPDIR");
    folder_ = folder != nullptr && *folder != '\0' ? folder : "/tmp";
    std::string path = folder_ + "/orrery-sort-XXXXXX";
    descriptor_ = ::mkostemp(path.data(), O_CLOEXEC);
    if (descriptor_ < 0) fail_with_errno();
    ::unlink(path.c_str());
}

SpillFile::~SpillFile() {
    ::close(descriptor_);
}

template <typename Call, typename Byte>
void SpillFile::transfer(Call call, std::uint64_t offset, Byte* bytes, std::size_t size) const {
    for (std::size_t done = 0; done < size;) {
        const ssize_t count = call(descriptor_, bytes + done, size - done, static_cast<off_t>(offset + done));
        if (count <= 0 && errno != EINTR) fail_with_errno();
        done += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    }
}

void SpillFile::write(std::uint64_t offset, std::string_view bytes) const {
    transfer(::pwrite, offset, bytes.data(), bytes.size());
}

void SpillFile::read(std::uint64_t offset, char* out, std::size_t size) const {
    transfer(::pread, offset, out, size);
}

void SpillFile::fail_with_errno() const {
    const std::error_code cause(errno, std::generic_category());
    throw Error(
        Status::InsufficientStorage,
        fmt::format("cannot use a temporary file in {} for what does not fit in memory: {}", folder_, cause.message()),
        {.hint = "set TMPDIR to a folder with room for a copy of the items"});
}

}  // namespace orrery::support
