#pragma once

#include "engine/tensor/pieces.h"
#include "engine/tensor/tensor.h"

namespace loupe {

/// Goes through a tensor's elements in the order of its storage, a cache-sized piece at a time, in parallel.
/// An element that a broadcast repeats comes once.
class Walk {
public:
    struct Step {
        std::int64_t share; ///< Steps of one share come in order, on one thread.
        std::int64_t first; ///< The position of its first element in order().
        ByteView elements;
    };

    Walk(const Tensor& tensor, const Job& job);

    const StorageOrder& order() const { return m_order; }
    const Pieces& pieces() const { return m_pieces; }

    /// Does not depend on the number of threads, so results that are merged share by share do not either.
    std::int64_t shares() const;

    void run(const std::function<void(const Step&)>& visit) const { run({0, m_pieces.count()}, visit); }
    void run(Range pieces, const std::function<void(const Step&)>& visit) const;

private:
    TensorReader m_reader;
    StorageOrder m_order;
    Pieces m_pieces;
};

/// All of a tensor's values, for analyses that do not care where each one is.
struct Population {
    Population(const Tensor& tensor, const Job& job);

    Tensor distinct;
    std::int64_t repeats = 1;       ///< How often a broadcast shows each.
    std::int64_t implicitZeros = 0; ///< Those that a sparse tensor does not store.
};

/// How many elements a Walk of the tensor's Population visits, for Job::expect.
std::int64_t elementsToWalk(const Tensor& tensor);

} // namespace loupe
