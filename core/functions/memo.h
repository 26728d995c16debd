#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/support/short_bytes.h"

namespace orrery::functions {

/// Remembers what was made from each text, such as a compiled pattern. When it is full it starts afresh.
template <typename Made, std::size_t max_entries = 256>
class Memo {
public:
    /// What `make()` returned for `text`. The reference lasts until the next call.
    template <typename Make>
    Made& get(std::string_view text, Make make) {
        if (last_ != nullptr && bytes::equal(last_->first, text)) return last_->second;
        auto found = entries_.find(text);
        if (found == entries_.end()) {
            if (entries_.size() == max_entries || text_size_ > max_text_size) forget();
            found = entries_.emplace(text, make()).first;
            text_size_ += text.size();
        }
        last_ = &*found;
        return last_->second;
    }

    /// The same for something made from a text and its options.
    template <typename Make>
    Made& get(std::string_view text, std::string_view options, Make make) {
        constexpr char never_in_utf8 = '\xFF';
        return get(options.empty() ? text : key_.assign(options).append(1, never_in_utf8).append(text), make);
    }

private:
    static constexpr std::size_t max_text_size = 1 << 20;

    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    void forget() {
        entries_.clear();
        last_ = nullptr;
        text_size_ = 0;
    }

    std::unordered_map<std::string, Made, Hash, std::equal_to<>> entries_;
    std::pair<const std::string, Made>* last_ = nullptr;
    std::size_t text_size_ = 0;
    std::string key_;
};

}  // namespace orrery::functions
