#include "store/tiles/row_set.h"

#include <numeric>

#include "store/tiles/kernels.h"

namespace orrery::store::tiles {

std::size_t RowSet::size() const {
    return kernels().count(*this);
}

void RowSet::list(std::vector<RowNumber>& rows) const {
    rows.resize(size());
    RowNumber* out = rows.data();
    for (std::size_t word = 0; word < word_count; ++word) {
        const auto first = static_cast<RowNumber>(word * word_size);
        if (words[word] == ~std::uint64_t{0}) {
            std::iota(out, out + word_size, first);
            out += word_size;
            continue;
        }
        for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1)
            *out++ = static_cast<RowNumber>(first + std::countr_zero(bits));
    }
}

}  // namespace orrery::store::tiles
