#include "executor/distinct_set.h"
#include "executor/streams.h"

namespace orrery::executor {
namespace {

class DistinctStream final : public RowStream {
public:
    DistinctStream(support::MemoryBudget& budget, std::unique_ptr<RowStream> rows)
        : seen_(budget), rows_(std::move(rows)) {}

    bool next(Row& row) override {
        while (rows_->next(row)) {
            if (seen_.is_new(row.value)) return true;
        }
        return false;
    }

private:
    DistinctSet seen_;
    std::unique_ptr<RowStream> rows_;
};

}  // namespace

std::unique_ptr<RowStream> drop_duplicates(Execution& execution, std::unique_ptr<RowStream> rows) {
    return std::make_unique<DistinctStream>(execution.memory, std::move(rows));
}

}  // namespace orrery::executor
