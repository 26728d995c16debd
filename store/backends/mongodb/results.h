#pragma once

#include <cstdint>
#include <vector>

#include "store/backends/mongodb/session.h"

namespace orrery::store::mongodb {

/// The documents that a find gives. The driver's own cursor will not do: it drops the time from a read concern.
class Results {
public:
    /// `options` are further members of the command. Outside a transaction they must give a read concern.
    Results(Session& session, const char* collection, const Document& filter, const Document& options);
    Results(const Results&) = delete;
    Results& operator=(const Results&) = delete;
    ~Results();

    /// Borrowed until the next call; absent at the end.
    Field next();

private:
    void take(Document reply, std::string_view batch_name);

    Session& session_;
    const char* collection_;
    std::int64_t cursor_ = 0;  ///< The server's; 0 once it has sent everything.
    Document reply_;
    std::vector<Field> batch_;
    std::size_t taken_ = 0;  ///< Of the batch.
};

}  // namespace orrery::store::mongodb
