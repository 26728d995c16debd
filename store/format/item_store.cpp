#include "orrery/item_store.h"

#include "orrery/error.h"
#include "store/format/scan.h"

namespace orrery {

void ItemStore::backup(const std::filesystem::path& /*folder*/) {
    throw Error(Status::BadRequest, "this kind of store cannot be backed up into a folder",
                {.hint = "export its containers instead"});
}

void ItemStore::erase_range(KeySpace space, std::string_view begin, std::string_view end) {
    store::KeyRange rest{std::string(begin), std::string(end)};
    for (std::vector<std::string> keys; !(keys = store::take_keys(*snapshot(), space, rest)).empty();) {
        transact({}, [&](StoreTransaction& transaction) {
            for (const std::string& key : keys) transaction.erase(space, key);
        });
    }
}

}  // namespace orrery
