#include "tools/server/rest/protocol/master_key.h"

#include <array>

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "core/json/checks.h"
#include "core/support/base64.h"

namespace orrery::rest {
namespace {

const unsigned char* bytes_of(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

void require(bool succeeded) {
    if (!succeeded) fail(Status::InternalServerError, "OpenSSL cannot compute HMAC-SHA256");
}

}  // namespace

MasterKey::MasterKey(std::string_view base64) {
    const std::string key = from_base64(base64).value_or("");
    if (key.empty()) {
        throw Error(Status::BadRequest, "the master key must be base64, with its padding",
                    {.hint = "make one with: head -c 64 /dev/urandom | base64 -w 0"});
    }
    const std::unique_ptr<EVP_MAC, void (*)(EVP_MAC*)> hmac(EVP_MAC_fetch(nullptr, "HMAC", nullptr), EVP_MAC_free);
    require(hmac != nullptr);
    keyed_.reset(EVP_MAC_CTX_new(hmac.get()), EVP_MAC_CTX_free);
    std::string digest = "SHA256";
    const OSSL_PARAM parameters[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
                                     OSSL_PARAM_construct_end()};
    require(keyed_ && EVP_MAC_init(keyed_.get(), bytes_of(key), key.size(), parameters) == 1);
}

std::string MasterKey::sign(std::string_view text) const {
    const std::unique_ptr<EVP_MAC_CTX, void (*)(EVP_MAC_CTX*)> mac(EVP_MAC_CTX_dup(keyed_.get()), EVP_MAC_CTX_free);
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    std::size_t size = 0;
    require(mac && EVP_MAC_update(mac.get(), bytes_of(text), text.size()) == 1 &&
            EVP_MAC_final(mac.get(), digest.data(), &size, digest.size()) == 1);
    return to_base64({reinterpret_cast<const char*>(digest.data()), size});
}

bool MasterKey::has_signed(std::string_view text, std::string_view signature) const {
    const std::string expected = sign(text);
    return signature.size() == expected.size() &&
           CRYPTO_memcmp(signature.data(), expected.data(), expected.size()) == 0;
}

}  // namespace orrery::rest
