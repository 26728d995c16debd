#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_mac_ctx_st;

namespace orrery::rest {

/// The account's secret, which signs requests and resource tokens. Safe to share between threads.
class MasterKey {
public:
    /// Throws Error{BadRequest} unless `base64` is at least one byte in base64.
    explicit MasterKey(std::string_view base64);

    /// HMAC-SHA256, in base64.
    std::string sign(std::string_view text) const;
    /// Compares in constant time, so that timing does not reveal how much of `signature` is right.
    bool has_signed(std::string_view text, std::string_view signature) const;

private:
    /// An HMAC context that already holds the key. Copying it for each use is several times as fast as making a new
    /// one.
    std::shared_ptr<evp_mac_ctx_st> keyed_;
};

}  // namespace orrery::rest
