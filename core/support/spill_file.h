#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

namespace orrery::support {

/// A temporary file in $TMPDIR. It has no name, so its space returns when it is closed or the process dies.
/// Every failure is an Error{InsufficientStorage}. Safe to share between threads.
class SpillFile {
public:
    SpillFile();
    SpillFile(const SpillFile&) = delete;
    SpillFile& operator=(const SpillFile&) = delete;
    ~SpillFile();

    /// Returns an offset at which the caller alone may write `size` bytes.
    std::uint64_t allocate(std::uint64_t size) { return end_.fetch_add(size); }
    std::uint64_t size() const { return end_; }
    void write(std::uint64_t offset, std::string_view bytes) const;
    void read(std::uint64_t offset, char* out, std::size_t size) const;

private:
    template <typename Call, typename Byte>
    void transfer(Call call, std::uint64_t offset, Byte* bytes, std::size_t size) const;
    [[noreturn]] void fail_with_errno() const;

    std::string folder_;
    int descriptor_ = -1;
    std::atomic<std::uint64_t> end_ = 0;
};

}  // namespace orrery::support
