#pragma once

#include <span>

#include "executor/batch/documents.h"
#include "orrery/error.h"

namespace orrery::executor {

/// Applies `kernel(operands, size)`, which takes flat and constant vectors, to any vectors. The kernel must be pure.
///
/// Where the operands that vary share the codes of one dictionary, it *peels* that: the kernel runs once for each
/// entry, and the result takes over the codes. It may overwrite `operands`.
template <typename Kernel>
Vector map_rows(std::span<Vector> operands, std::size_t size, json::Arena& arena, const Kernel& kernel) {
    const Vector* varying = nullptr;
    bool can_peel = true;
    for (const Vector& operand : operands) {
        if (operand.is_constant()) continue;
        can_peel &= operand.is_dictionary() && (varying == nullptr || operand.codes() == varying->codes());
        varying = &operand;
    }
    if (varying == nullptr) return Vector::constant(kernel(operands, 1)[0]);

    // Entries are in sequence in memory, so a few more of them than there are rows still cost less.
    if (can_peel && varying->entry_count() <= size + size / 4 + 4) {
        Vector* entries = arena.allocate_array<Vector>(operands.size());
        for (std::size_t i = 0; i < operands.size(); ++i) entries[i] = operands[i].entries();
        try {
            return kernel(std::span(entries, operands.size()), varying->entry_count())
                .with_codes(varying->codes(), varying->entry_count());
        } catch (const Error& error) {
            // The entry at fault may belong to no row of this batch.
            if (error.status() != Status::BadRequest) throw;
        }
    }
    for (Vector& operand : operands) operand = json::flatten(operand, size, arena);
    return kernel(operands, size);
}

}  // namespace orrery::executor
