// This stub is compiled in place of the rest of this folder when the MongoDB backend is turned off.

#include "orrery/error.h"
#include "store/backends/mongodb/mongodb_store.h"

namespace orrery::store {

std::shared_ptr<ItemStore> open_mongodb_store(const std::string& /*uri*/, bool /*create*/) {
    throw Error(Status::BadRequest, "this build of Orrery cannot use a MongoDB cluster",
                {.hint = "install libmongoc-dev, and configure with -DORRERY_WITH_MONGODB=ON"});
}

}  // namespace orrery::store
