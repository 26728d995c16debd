#pragma once

// Ownership and errors for OpenSSL's objects.

#include <memory>
#include <string>
#include <string_view>

#include <openssl/err.h>

#include "orrery/error.h"

namespace orrery::http {

/// Unless `result` is a success, throws Error{BadRequest} with `action` and OpenSSL's reason.
template <typename Result>
Result checked(Result result, std::string_view action) {
    if (result) return result;
    const char* reason = ERR_reason_error_string(ERR_get_error());
    ERR_clear_error();
    throw Error(Status::BadRequest, "cannot " + std::string(action) + ": " + (reason ? reason : "unknown reason"));
}

template <typename Object, typename Free>
std::unique_ptr<Object, Free> own(Object* object, Free free, std::string_view action) {
    return {checked(object, action), free};
}

}  // namespace orrery::http
