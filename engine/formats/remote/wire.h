#pragma once

#include "engine/platform/bytes.h"

#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

/// Plain values as bytes. A struct takes part through a static `fieldsOf(self)`, which ties its fields.
namespace loupe::remote {

template <typename T, template <typename...> typename Template>
inline constexpr bool isInstance = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool isInstance<Template<Arguments...>, Template> = true;

template <typename T>
concept WholeNumber = std::is_integral_v<T> || std::is_enum_v<T>;

/// The other side has ended, or sent what makes no sense. Unlike an Error, it is never passed on to that side.
struct ChannelBroken : std::exception {
    const char* what() const noexcept override { return "the channel to another process broke"; }
};

template <typename T>
void pack(std::string& bytes, const T& value) {
    if constexpr (WholeNumber<T>) {
        const auto number = static_cast<std::int64_t>(value);
        bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
    } else if constexpr (std::is_same_v<T, double>) {
        pack(bytes, std::bit_cast<std::int64_t>(value));
    } else if constexpr (std::is_same_v<T, std::string>) {
        pack(bytes, value.size());
        bytes += value;
    } else if constexpr (isInstance<T, std::vector>) {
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
        std::apply([&](const auto&... fields) { (pack(bytes, fields), ...); }, T::fieldsOf(value));
    }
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
        } else if constexpr (std::is_same_v<T, double>) {
            value = std::bit_cast<double>(take<std::int64_t>());
        } else if constexpr (std::is_same_v<T, std::string>) {
            value = takeBytes(take<std::size_t>());
        } else if constexpr (isInstance<T, std::vector>) {
            for (auto left = take<std::size_t>(); left > 0; --left)
                value.push_back(take<typename T::value_type>());
        } else if constexpr (isInstance<T, std::optional>) {
            if (take<bool>())
                value = take<typename T::value_type>();
        } else if constexpr (isInstance<T, std::variant>) {
            takeAlternative(value, take<std::size_t>());
        } else {
            std::apply([this]<typename... Field>(Field&... fields) { ((fields = this->take<Field>()), ...); },
                       T::fieldsOf(value));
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
