#include "engine/tensor/byte_order.h"

namespace loupe {
namespace {

template <std::size_t WordSize>
void swapWords(Bytes bytes) {
    for (std::byte* word = bytes.data(); word != bytes.data() + bytes.size(); word += WordSize)
        for (std::size_t low = 0; low < WordSize / 2; ++low)
            std::swap(word[low], word[WordSize - 1 - low]);
}

} // namespace

void swapBytes(Bytes bytes, std::int64_t wordSize) {
    switch (wordSize) {
    case 2: swapWords<2>(bytes); break;
    case 4: swapWords<4>(bytes); break;
    default: swapWords<8>(bytes);
    }
}

} // namespace loupe
