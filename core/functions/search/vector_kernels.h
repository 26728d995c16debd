#pragma once

#include <array>
#include <cstddef>

namespace orrery::functions {

/// Sums over two vectors of `size` numbers, with the vector instructions of the processor at hand.
struct VectorKernels {
    using Kernel = double (*)(const double* left, const double* right, std::size_t size);

    Kernel dot_product;
    Kernel squared_distance;
    /// The dot products of left with right, of left with itself, and of right with itself.
    std::array<double, 3> (*products)(const double* left, const double* right, std::size_t size);
};

const VectorKernels& vector_kernels();

}  // namespace orrery::functions
