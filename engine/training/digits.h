#pragma once

#include <string>

namespace loupe::training {

/// The same for names that differ only in their numbers.
inline std::string withoutDigits(std::string name) {
    std::erase_if(name, [](char each) { return each >= '0' && each <= '9'; });
    return name;
}

} // namespace loupe::training
