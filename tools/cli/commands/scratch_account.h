#pragma once

#include <cstdint>
#include <fstream>
#include <string>

#include "orrery/account.h"

namespace orrery::cli {

/// A durable account in $TMPDIR whose files have no names, so that nothing is left behind however the program ends.
class ScratchAccount {
public:
    ScratchAccount();

    const Account& account() const { return account_; }
    std::uint64_t size_on_disk();

private:
    explicit ScratchAccount(const std::string& folder);

    Account account_;
    std::ifstream data_file_;
};

}  // namespace orrery::cli
