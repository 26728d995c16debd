// Rows stream straight from one scan at first. Once the scan has proved long, it goes on in waves: the threads run
// ahead over the next morsels, each into a buffer of its own, and the buffers are given out in order.

#include "executor/parallel_scan.h"
#include "executor/streams.h"

namespace orrery::executor {
namespace {

/// The morsels that are read before the first wave. Each wave then takes as many as all that came before it.
constexpr std::size_t morsels_before_waves = 2;

/// A wave starts no more morsels once it holds this much, and pauses a morsel that alone holds half as much.
constexpr std::size_t max_wave_bytes = std::size_t{4} << 20;

/// The rows of one morsel: some that were buffered, and then those that its scan has yet to give.
struct Lane {
    void push(const Row& row) {
        bytes::append(buffer, static_cast<std::uint32_t>(row.position.size()));
        bytes::append(buffer, static_cast<std::uint32_t>(encoded_size(row.value)));
        buffer += row.position;
        json::encode(row.value, buffer);
    }

    bool pop(Row& row) {
        if (read == buffer.size()) return false;
        const auto position_size = bytes::load<std::uint32_t>(&buffer[read]);
        const auto value_size = bytes::load<std::uint32_t>(&buffer[read + 4]);
        row.position = {&buffer[read + 8], position_size};
        row.value = json::Value::decode({&buffer[read + 8 + position_size], value_size});
        read += std::size_t{8} + position_size + value_size;
        return true;
    }

    std::string buffer;
    std::size_t read = 0;
    std::unique_ptr<BlockRows> rest;
};

class ProjectStream final : public RowStream {
public:
    ProjectStream(Execution& execution, const planner::Block& block, std::unique_ptr<Input> input, const Demand& demand)
        : execution_(execution), block_(block), input_(std::move(input)), demand_(demand) {}

    bool next(Row& row) override {
        while (!lane_.pop(row)) {
            if (lane_.rest && next_row(*lane_.rest, row, position_)) break;
            if (!next_lane()) return false;
        }
        --demand_.rows;
        return true;
    }

private:
    bool next_row(BlockRows& rows, Row& row, std::string& position) const {
        while (rows.next()) {
            if (demand_.needs_positions || !demand_.resume_after.empty()) {
                position = rows.scan->key();
                bytes::append_ordered(position, rows.ordinal());
                if (scan_key_of(position) == scan_key_of(demand_.resume_after) && position <= demand_.resume_after)
                    continue;
            }
            row = {rows.evaluator.evaluate(*block_.projection), position};
            if (row.value.is_defined()) return true;
        }
        return false;
    }

    bool next_lane() {
        if (next_in_wave_ == wave_.size()) {
            if (next_morsel_ == input_->morsel_count()) return false;
            execution_.check_interrupts();
            if (execution_.threads == 1 || next_morsel_ < morsels_before_waves) {
                if (!lane_.rest) lane_.rest = std::make_unique<BlockRows>(execution_, block_, *input_);
                lane_.rest->scan->open(next_morsel_++);
                return true;
            }
            run_wave();
        }
        lane_ = std::move(wave_[next_in_wave_++]);
        return true;
    }

    void run_wave() {
        const std::size_t first = next_morsel_;
        wave_ = std::vector<Lane>(std::min(std::max(first, execution_.threads), input_->morsel_count() - first));
        std::vector<std::unique_ptr<BlockRows>> scans(execution_.threads);
        std::atomic<std::size_t> buffered_bytes = 0;
        std::atomic<std::size_t> buffered_rows = 0;
        next_morsel_ =
            share_morsels(execution_, first, first + wave_.size(), [&](std::size_t thread, std::size_t morsel) {
                if (!scans[thread]) scans[thread] = std::make_unique<BlockRows>(execution_, block_, *input_);
                scans[thread]->scan->open(morsel);
                Lane& lane = wave_[morsel - first];
                const bool wants_rows = (buffered_rows += fill(lane, scans[thread])) < demand_.rows;
                return (buffered_bytes += lane.buffer.size()) < max_wave_bytes && wants_rows;
            });
        wave_.resize(next_morsel_ - first);
        next_in_wave_ = 0;
    }

    /// Returns the number of rows buffered. If there may be more, the lane takes `rows` over.
    std::size_t fill(Lane& lane, std::unique_ptr<BlockRows>& rows) const {
        std::string position;
        std::size_t count = 0;
        for (Row row; next_row(*rows, row, position);) {
            lane.push(row);
            if (++count < demand_.rows && lane.buffer.size() < max_wave_bytes / 2) continue;
            lane.rest = std::move(rows);
            break;
        }
        return count;
    }

    Execution& execution_;
    const planner::Block& block_;
    std::unique_ptr<Input> input_;
    Demand demand_;

    std::size_t next_morsel_ = 0;
    Lane lane_;
    std::vector<Lane> wave_;
    std::size_t next_in_wave_ = 0;
    std::string position_;
};

}  // namespace

std::string_view scan_key_of(std::string_view position) {
    return position.substr(0, position.size() - std::min(position.size(), sizeof(std::uint64_t)));
}

std::unique_ptr<RowStream> project(Execution& execution, const planner::Block& block, std::unique_ptr<Input> input,
                                   const Demand& demand) {
    return std::make_unique<ProjectStream>(execution, block, std::move(input), demand);
}

}  // namespace orrery::executor
