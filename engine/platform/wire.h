#pragma once

#include "engine/platform/bytes.h"

#include <complex>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

/// Plain values as bytes. A struct takes part through a static `fieldsOf(self)`, which ties its fields, or else
/// through `fieldCount`.
namespace loupe::remote {

template <typename T, template <typename...> typename Template>
inline constexpr bool isInstance = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool isInstance<Template<Arguments...>, Template> = true;

template <typename T>
concept WholeNumber = std::is_integral_v<T> || std::is_enum_v<T>;

template <typename T>
concept Growable = requires(T list) { list.push_back(list.front()); };

/// A wrong count does not compile.
template <typename T>
inline constexpr int fieldCount = -1;
template <>
inline constexpr int fieldCount<std::monostate> = 0;
template <>
inline constexpr int fieldCount<Range> = 2;
template <typename First, typename Second>
inline constexpr int fieldCount<std::pair<First, Second>> = 2;

template <typename T>
auto tiedFields(T& value) {
    constexpr int count = fieldCount<std::remove_const_t<T>>;
    if constexpr (count < 0) {
        return T::fieldsOf(value);
    } else if constexpr (count == 0) {
        return std::tuple();
    } else if constexpr (count == 1) {
        auto& [a] = value;
        return std::tie(a);
    } else if constexpr (count == 2) {
        auto& [a, b] = value;
        return std::tie(a, b);
    } else if constexpr (count == 3) {
        auto& [a, b, c] = value;
        return std::tie(a, b, c);
    } else if constexpr (count == 4) {
        auto& [a, b, c, d] = value;
        return std::tie(a, b, c, d);
    } else if constexpr (count == 5) {
        auto& [a, b, c, d, e] = value;
        return std::tie(a, b, c, d, e);
    } else if constexpr (count == 6) {
        auto& [a, b, c, d, e, f] = value;
        return std::tie(a, b, c, d, e, f);
    } else {
        auto& [a, b, c, d, e, f, g, h] = value;
        return std::tie(a, b, c, d, e, f, g, h);
    }
}

/// The other side has ended, or sent what makes no sense. Unlike an Error, it is never passed on to that side.
struct ChannelBroken : std::exception {
    const char* what() const noexcept override { return "the channel to another process broke"; }
};

template <typename T>
void pack(std::string& bytes, const T& value) {
    if constexpr (WholeNumber<T>) {
        const auto number = static_cast<std::int64_t>(value);
        bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
    } else if constexpr (std::is_floating_point_v<T>) {
        pack(bytes, std::bit_cast<std::int64_t>(double{value}));
    } else if constexpr (isInstance<T, std::complex>) {
        pack(bytes, std::pair(value.real(), value.imag()));
    } else if constexpr (std::is_same_v<T, std::string>) {
        pack(bytes, value.size());
        bytes += value;
    } else if constexpr (Growable<T>) {
        pack(bytes, value.size());
        for (const auto& item : value)
            pack(bytes, item);
    } else if constexpr (isInstance<T, std::optional>) {
        pack(bytes, value.has_value());
        if (value)
            pack(bytes, *value);
    } else if constexpr (isInstance<T, std::variant>) {
        pack(bytes, value.index());
        std::visit([&](const auto& held) { pack(bytes, held); }, value);
    } else {
        std::apply([&](const auto&... fields) { (pack(bytes, fields), ...); }, tiedFields(value));
    }
}

template <typename T>
std::string packed(const T& value) {
    std::string bytes;
    pack(bytes, value);
    return bytes;
}

/// Reads what `pack` wrote. Whatever the bytes are, it stays within them, and takes memory only in proportion.
class Unpacker {
public:
    explicit Unpacker(std::string_view bytes) : m_rest(bytes) {}

    template <typename T>
    T take() {
        T value{};
        if constexpr (WholeNumber<T>) {
            value = static_cast<T>(load<std::int64_t>(takeBytes(sizeof(std::int64_t)).data()));
        } else if constexpr (std::is_floating_point_v<T>) {
            value = static_cast<T>(std::bit_cast<double>(take<std::int64_t>()));
        } else if constexpr (isInstance<T, std::complex>) {
            value = {take<typename T::value_type>(), take<typename T::value_type>()};
        } else if constexpr (std::is_same_v<T, std::string>) {
            value = takeBytes(take<std::size_t>());
        } else if constexpr (Growable<T>) {
            for (auto left = take<std::size_t>(); left > 0; --left)
                value.push_back(take<typename T::value_type>());
        } else if constexpr (isInstance<T, std::optional>) {
            if (take<bool>())
                value = take<typename T::value_type>();
        } else if constexpr (isInstance<T, std::variant>) {
            takeAlternative(value, take<std::size_t>());
        } else {
            std::apply([this]<typename... Field>(Field&... fields) { ((fields = this->take<Field>()), ...); },
                       tiedFields(value));
        }
        return value;
    }

private:
    std::string_view takeBytes(std::size_t size) {
        if (size > m_rest.size())
            throw ChannelBroken();
        const std::string_view taken = m_rest.substr(0, size);
        m_rest.remove_prefix(size);
        return taken;
    }

    template <typename... Alternative>
    void takeAlternative(std::variant<Alternative...>& value, std::size_t wanted) {
        if (wanted >= sizeof...(Alternative))
            throw ChannelBroken();
        std::size_t index = 0;
        ((index++ == wanted ? void(value = take<Alternative>()) : void()), ...);
    }

    std::string_view m_rest;
};

} // namespace loupe::remote
