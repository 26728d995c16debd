#pragma once

// What both kinds of index share. An index begins with a Section for its header, and its offsets count from its start.

#include <string>
#include <string_view>

#include "core/support/bytes.h"
#include "store/format/section.h"

namespace orrery::store::search {

/// Starts an index, with room for its header.
template <typename Header>
std::string begin_index() {
    return std::string(sizeof(Section) + sizeof(Header), '\0');
}

template <typename Header>
void set_header(const Header& header, std::string& index) {
    bytes::store(&index[sizeof(Section)], header);
    bytes::store(index.data(),
                 Section::from(sizeof(Section), std::string_view(index).substr(0, sizeof(Section) + sizeof header)));
}

/// Reads the sections of a stored index. A damaged one reads as empty, and whatever was found is then worthless.
class IndexBytes {
public:
    IndexBytes() = default;
    /// Without `check`, the checksums are not compared.
    IndexBytes(std::string_view stored, const SectionCheck* check) : stored_(stored), check_(check) {}

    bool is_damaged() const { return is_damaged_; }

    std::string_view read(Section section) {
        if (section.fits(stored_)) {
            const std::string_view bytes = stored_.substr(section.at, section.size);
            if (check_ == nullptr || check_->passes(bytes, section.checksum)) return bytes;
        }
        return fail();
    }

    /// Reads the section that the Section at `at` describes.
    std::string_view follow(std::size_t at) {
        return at + sizeof(Section) <= stored_.size() ? read(bytes::load<Section>(&stored_[at])) : fail();
    }

    template <typename Header>
    Header header() {
        const std::string_view bytes = follow(0);
        if (bytes.size() == sizeof(Header)) return bytes::load<Header>(bytes.data());
        fail();
        return {};
    }

private:
    std::string_view fail() {
        is_damaged_ = true;
        return {};
    }

    std::string_view stored_;
    const SectionCheck* check_ = nullptr;
    bool is_damaged_ = false;
};

}  // namespace orrery::store::search
