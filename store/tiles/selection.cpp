#include "store/tiles/selection.h"

#include "store/tiles/kernels.h"
#include "store/tiles/search.h"

namespace orrery::store::tiles {
namespace {

/// Past this many ranges, looking each code up costs less than a pass over the codes for each range.
constexpr std::size_t max_passes = 16;

RowSet look_up(const Column& column, std::size_t first_entry, std::span<const CodeRange> ranges,
               const RowSet& candidates) {
    std::vector<std::uint8_t> is_wanted(column.code_count());
    for (const auto [begin, end] : ranges) std::fill(is_wanted.begin() + begin, is_wanted.begin() + end, 1);
    RowSet found;
    candidates.for_each([&](std::size_t at) { found.insert(at, is_wanted[column.code(first_entry + at)] != 0); });
    return found;
}

/// `candidates` and the result count from `first_entry`.
RowSet entries_with(const Column& column, std::size_t first_entry, std::span<const CodeRange> ranges,
                    const RowSet& candidates) {
    const std::size_t width = column.code_width();
    if (ranges.size() > max_passes) return look_up(column, first_entry, ranges, candidates);
    RowSet found;
    const Code code_limit = Code{1} << 8 * width;
    for (const CodeRange range : ranges) {
        if (width == 0 && range.contains(column.code(0))) return candidates;
        if (width == 0 || range.begin >= code_limit || !column.may_hold(range)) continue;
        const Kernels::MarkCodes mark = width == 1 ? kernels().mark_narrow_codes : kernels().mark_wide_codes;
        mark(column.codes() + first_entry * width, range.begin, std::min(range.end, code_limit) - 1, candidates, found);
    }
    return found;
}

}  // namespace

RowSet select_rows(const Column& column, std::span<const CodeRange> ranges, const RowSet& candidates) {
    return entries_with(column, 0, ranges, candidates);
}

RowSet select_rows_by_element(const Column& column, std::span<const CodeRange> ranges, const RowSet& candidates) {
    RowSet found;
    const std::size_t count = column.entry_count();
    const std::size_t first_row = candidates.first_from(0);
    std::size_t first =
        first_not<std::size_t>(0, count, [&](std::size_t entry) { return column.row_of(entry) < first_row; });
    for (; first < count && candidates.first_from(column.row_of(first)) != RowSet::none; first += max_tile_rows) {
        const RowSet entries = RowSet::between(0, std::min(count - first, max_tile_rows));
        entries_with(column, first, ranges, entries).for_each([&](std::size_t entry) {
            found.insert(column.row_of(first + entry));
        });
    }
    return found &= candidates;
}

}  // namespace orrery::store::tiles
