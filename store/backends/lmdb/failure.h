#pragma once

#include <filesystem>
#include <string_view>

namespace orrery::store::lmdb {

enum class Action { Create, Open, Read, Write, BackUp };

/// Throws the Error that explains `code`, which is one of LMDB's or an `errno`.
[[noreturn]] void fail(int code, Action action, const std::filesystem::path& folder);

inline void check(int code, Action action, const std::filesystem::path& folder) {
    if (code != 0) [[unlikely]]
        fail(code, action, folder);
}

}  // namespace orrery::store::lmdb
