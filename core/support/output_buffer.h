#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

namespace orrery::support {

/// A growing byte buffer whose appends compile inline, which those of std::string do not.
class OutputBuffer {
public:
    /// Returns room for `size` more bytes. Call `advance` after writing to it.
    char* reserve(std::size_t size) {
        if (size > bytes_.size() - size_) [[unlikely]]
            bytes_.resize(std::max(2 * bytes_.size(), size_ + size + 64));
        return bytes_.data() + size_;
    }
    void advance(std::size_t size) { size_ += size; }

    void append(char byte) {
        *reserve(1) = byte;
        ++size_;
    }
    void append(std::string_view text) {
        std::copy_n(text.data(), text.size(), reserve(text.size()));
        size_ += text.size();
    }
    void truncate(std::size_t size) { size_ = size; }

    std::size_t size() const { return size_; }
    std::string_view view() const { return {bytes_.data(), size_}; }

private:
    std::string bytes_;
    std::size_t size_ = 0;
};

}  // namespace orrery::support
