#include "executor/row_input.h"

namespace orrery::executor {
namespace {

/// An input of one morsel, whose rows are keyed by their number.
class RowInput final : public Input {
public:
    /// Without a stream there is one row, which sets no variable.
    RowInput(std::unique_ptr<RowStream> stream, planner::Slot slot, std::string_view first_key)
        : stream_(std::move(stream)),
          slot_(slot),
          first_row_(first_key.size() == sizeof first_row_ ? bytes::load_ordered<std::uint64_t>(first_key.data()) : 0) {
    }

    std::size_t morsel_count() const override { return 1; }
    std::unique_ptr<Scan> make_scan(Evaluator& evaluator) override {
        return std::make_unique<RowScan>(*this, evaluator);
    }

private:
    class RowScan final : public Scan {
    public:
        RowScan(RowInput& input, Evaluator& evaluator) : input_(input), evaluator_(evaluator) {}

        void open(std::size_t /*morsel*/) override {}
        bool next(std::size_t& filters_passed) override {
            filters_passed = 0;
            if (!input_.stream_) return ++number_ == 1;
            for (Row row; input_.stream_->next(row);) {
                evaluator_.set(input_.slot_, row.value);
                if (++number_ >= input_.first_row_) return true;
            }
            return false;
        }
        std::string_view key() override {
            key_.clear();
            bytes::append_ordered(key_, number_);
            return key_;
        }
        std::uint64_t identity() override { return number_; }

    private:
        RowInput& input_;
        Evaluator& evaluator_;
        std::uint64_t number_ = 0;
        std::string key_;
    };

    std::unique_ptr<RowStream> stream_;
    planner::Slot slot_;
    std::uint64_t first_row_;
};

}  // namespace

std::unique_ptr<Input> make_row_input(std::unique_ptr<RowStream> stream, planner::Slot slot,
                                      std::string_view first_key) {
    return std::make_unique<RowInput>(std::move(stream), slot, first_key);
}

std::unique_ptr<Input> make_single_row_input() {
    return make_row_input(nullptr, 0, {});
}

}  // namespace orrery::executor
