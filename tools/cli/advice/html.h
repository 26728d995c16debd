#pragma once

// HTML in which only the program's own string literals can hold tags. All other text is escaped.

#include <string>
#include <string_view>
#include <type_traits>

#include <fmt/core.h>

#include "tools/cli/terminal/terminal.h"

namespace orrery::cli {

class Html {
public:
    Html() = default;

    /// Fills the `{}` of `markup`. Numbers and Html go in as they are, and anything else as text.
    template <typename... Parts>
    explicit Html(fmt::format_string<std::conditional_t<std::is_arithmetic_v<Parts>, Parts, std::string>...> markup,
                  const Parts&... parts)
        : markup_(fmt::format(markup, to_markup(parts)...)) {}

    Html& operator+=(const Html& more) {
        markup_ += more.markup_;
        return *this;
    }

    const std::string& markup() const { return markup_; }

private:
    static std::string to_markup(const Html& html) { return html.markup_; }

    template <typename Number>
        requires std::is_arithmetic_v<Number>
    static Number to_markup(Number number) {
        return number;
    }

    static std::string to_markup(std::string_view text) {
        std::string markup;
        for (const char byte : sanitized(text, Layout::Kept)) {
            if (std::string_view("&<>\"'").find(byte) == std::string_view::npos) {
                markup += byte;
            } else {
                markup += fmt::format("&#{};", static_cast<int>(byte));
            }
        }
        return markup;
    }

    std::string markup_;
};

}  // namespace orrery::cli
