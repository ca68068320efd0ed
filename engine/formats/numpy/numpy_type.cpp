#include "engine/formats/numpy/numpy_type.h"

#include "engine/platform/checked.h"
#include "engine/platform/text.h"

#include <charconv>

namespace loupe {

NumpyType::NumpyType(std::string_view code) {
    const bool big = code.starts_with('>');
    const std::string_view body = code.substr(std::min(code.find_first_not_of("<>|="), code.size()));
    const char kind = body.empty() ? '\0' : body[0];
    const char* const end = body.data() + body.size();
    const std::string_view unit(std::from_chars(body.data() + (body.empty() ? 0 : 1), end, size).ptr, end);
    if (size < 0 || size > std::numeric_limits<std::int32_t>::max())
        fail("its type {} has an impossible size", quote(code));

    const auto sized = [&](std::string_view family) {
        name = fmt::format("{}{}", family, size * 8);
        type = DType::named(name);
        whyNot = phrase("the bits of {} depend on the processor that wrote it; save it as a 64-bit type", name);
    };
    switch (kind) {
    case 'i': sized("int"); break;
    case 'u': sized("uint"); break;
    case 'f': sized("float"); break;
    case 'c': sized("complex"); break;
    case 'b':
        name = "bool";
        type = Scalar::Bool;
        break;
    case 'M':
    case 'm':
        name = (kind == 'M' ? "datetime64" : "timedelta64") + validUtf8(elided(unit, 32));
        type = Scalar::Ticks;
        break;
    case 'U': size *= 4; [[fallthrough]];
    case 'S':
        name = "string";
        type = DType::text(kind == 'U' ? Scalar::Utf32Text : Scalar::Utf8Text, size);
        break;
    case 'O':
        name = "object";
        whyNot = translated("it is an array of Python objects, which only running their pickle could rebuild");
        break;
    case 'V':
        name = fmt::format("void{}", size * 8);
        whyNot =
            translated("its elements are raw bytes of no stated type, which is how NumPy saves bfloat16 and float8");
        break;
    default: fail("its type {} is not one of NumPy's", quote(code));
    }
    if (type && type->size() != size)
        fail("its type {} has an impossible size", quote(code));
    if (type)
        type = type->bigEndian(big);
}

NumpyType NumpyType::named(std::string_view name) {
    const std::optional<DType> known = DType::named(name);
    if (!known || known->typeClass() == TypeClass::Text)
        fail("its type {} is not one that is read", quote(name));
    NumpyType type(fmt::format("V{}", known->size()));
    type.name = name;
    type.type = known;
    return type;
}

DType NumpyType::decodable() const {
    if (!type)
        fail("{}", whyNot);
    return *type;
}

} // namespace loupe
