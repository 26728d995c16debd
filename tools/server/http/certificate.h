#pragma once

#include <string>

namespace orrery::http {

/// What a TLS server presents, as PEM text.
struct Certificate {
    /// A new self-signed certificate for localhost, 127.0.0.1 and ::1.
    static Certificate generate();
    /// Both may be the same file. Throws Error{BadRequest} if one cannot be read.
    static Certificate read(const std::string& chain_file, const std::string& key_file);

    /// Writes the chain, which is what clients need in order to trust the server, and not the key.
    void write_chain(const std::string& file) const;

    std::string chain;  ///< The server's certificate, and then any that vouch for it.
    std::string private_key;
};

}  // namespace orrery::http
