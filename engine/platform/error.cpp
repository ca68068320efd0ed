#include "engine/platform/error.h"

#include <new>

namespace loupe {

Error asError(const std::exception& exception) {
    if (const auto* error = dynamic_cast<const Error*>(&exception))
        return *error;
    if (dynamic_cast<const std::bad_alloc*>(&exception))
        return {Error::Kind::System, translated("there is not enough memory")};
    return {Error::Kind::System, phrase("internal error: {}", exception.what())};
}

} // namespace loupe
