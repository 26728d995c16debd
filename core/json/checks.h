#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

#include "core/json/text.h"
#include "orrery/error.h"

namespace orrery {

template <typename... Arguments>
[[noreturn]] void fail(Status status, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw Error(status, fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Fails with BadRequest.
template <typename... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fail(Status::BadRequest, format, std::forward<Arguments>(arguments)...);
}

/// Prepares a user's text for a message: quotes it, escapes it, and shortens it if it is long.
inline std::string quote(std::string_view text) {
    return json::is_utf8(text) ? json::to_brief_text(json::Value::string(text)) : "(text that is not UTF-8)";
}

/// Returns `value`, or refuses it unless it has the type. `what` names it in the message.
inline json::Value expect(json::Value value, json::Type type, std::string_view what) {
    if (!value.is_defined()) refuse("{} is missing", what);
    if (value.type() != type) {
        refuse("{} must be of type {}, not {}", what, json::type_name(type), json::to_brief_text(value));
    }
    return value;
}

/// Like `expect`, but returns undefined for a value that is missing or null.
inline json::Value expect_optional(json::Value value, json::Type type, std::string_view what) {
    return !value.is_defined() || value.is_null() ? json::Value() : expect(value, type, what);
}

/// The text of an optional string; empty if there is none.
inline std::string optional_text(json::Value value, std::string_view what) {
    return expect_optional(value, json::Type::String, what).is_defined() ? std::string(value.as_string()) : "";
}

}  // namespace orrery
