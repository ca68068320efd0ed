#pragma once

#include <vector>

namespace loupe::gguf {

/// The points that the codes of an IQ type stand for, one after another. Those of IQ3 have four coordinates, and the
/// others eight.
struct Grids {
    std::vector<float> iq1s, iq2xxs, iq2xs, iq2s, iq3xxs, iq3s;
};

const Grids& grids();

} // namespace loupe::gguf
