#pragma once

#include <cstdint>
#include <vector>

#include "store/backends/mongodb/client/session.h"

namespace orrery::store::mongodb {

/// A cursor over the results of a find. The driver's own cursor drops `atClusterTime` from a read concern.
class Results {
public:
    /// `options` are further members of the command. Outside a transaction they must give a read concern.
    Results(Session& session, const char* collection, const Document& filter, const Document& options);
    Results(const Results&) = delete;
    Results& operator=(const Results&) = delete;
    ~Results();

    /// Returns the next document, borrowed until the next call. At the end it returns a field that does not exist.
    Field next();

private:
    void take(Document reply, std::string_view batch_name);

    Session& session_;
    const char* collection_;
    std::int64_t cursor_ = 0;  ///< The id of the server's cursor, or 0 once it has sent everything.
    Document reply_;
    std::vector<Field> batch_;
    std::size_t taken_ = 0;  ///< How many documents of the batch have been returned.
};

}  // namespace orrery::store::mongodb
