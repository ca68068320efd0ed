#include "engine/formats/python/value.h"

#include "engine/platform/limits.h"
#include "engine/platform/text.h"
#include "engine/tensor/element.h"

namespace loupe::python {
namespace {

class Speller {
public:
    std::string finish() const { return elided(m_text, room); }

    // Each level adds a character, so the room also ends cycles.
    void add(const Value& value) {
        if (m_text.size() <= room)
            std::visit([this](const auto& each) { write(each); }, value);
    }

private:
    static constexpr std::size_t room = 200;

    void write(std::monostate /*none*/) { m_text += "None"; }
    void write(bool value) { m_text += exactText(value); }
    void write(std::int64_t value) { m_text += exactText(value); }
    void write(double value) { m_text += exactText(value); }
    void write(const Global* global) { m_text += elided(global->name, room); }
    void write(const Persistent* /*reference*/) { m_text += "<storage>"; }
    void write(const Sequence* sequence) { writeItems('[', sequence->items, ']'); }

    void write(const Text* text) {
        const bool ascii = std::ranges::all_of(std::string_view(text->start).substr(0, room),
                                               [](char c) { return c >= ' ' && c <= '~'; });
        if (text->kind == Text::Kind::HugeInteger)
            m_text += "<an integer beyond 64 bits>";
        else if (text->kind == Text::Kind::String || ascii) // Python 2 kept its strings as bytes.
            m_text += fmt::format("'{}'", elided(text->start, room));
        else
            m_text += fmt::format("<{} bytes>", text->size());
    }

    void write(const Object* object) {
        if (isNone(object->callable)) {
            m_text += object->entries.empty() ? "{}" : "{…}";
        } else if (const std::string_view name = nameOf(object->callable); name == "_codecs.encode") {
            m_text += "<bytes>";
        } else {
            m_text += elided(name, room);
            writeItems('(', itemsOf(object->arguments), ')');
        }
    }

    void writeItems(char open, std::span<const Value> items, char close) {
        m_text += open;
        for (std::size_t position = 0; position < items.size() && m_text.size() <= room; ++position) {
            m_text += position > 0 ? ", " : "";
            add(items[position]);
        }
        m_text += close;
    }

    std::string m_text;
};

} // namespace

std::string_view textOf(const Value& value) {
    const Text* text = as<Text>(value);
    return text ? std::string_view(text->start) : std::string_view();
}

std::span<const Value> itemsOf(const Value& value) {
    const Sequence* sequence = as<Sequence>(value);
    return sequence ? std::span<const Value>(sequence->items) : std::span<const Value>();
}

bool isTrue(const Value& value) {
    return value == Value(true) || value == Value(std::int64_t{1});
}

Value entryOf(const Value& dict, std::string_view key) {
    if (const Object* object = as<Object>(dict))
        for (const auto& [name, value] : object->entries)
            if (textOf(name) == key)
                return value;
    return {};
}

std::string_view nameOf(const Value& value) {
    const Object* object = as<Object>(value);
    const Global* global = as<Global>(object ? object->callable : value);
    return global ? std::string_view(global->name) : std::string_view();
}

Value requireItem(const Value& sequence, std::size_t position, std::string_view what) {
    const std::span<const Value> items = itemsOf(sequence);
    if (position >= items.size())
        fail("its {} is missing", what);
    return items[position];
}

std::int64_t requireInteger(const Value& value, std::string_view what) {
    if (const auto* integer = std::get_if<std::int64_t>(&value))
        return *integer;
    fail("its {} is {}, not a 64-bit integer", what, printable(spell(value)));
}

Shape requireIntegers(const Value& value, std::string_view what) {
    const Value list =
        nameOf(value) == "torch.Size" && as<Object>(value) ? requireItem(as<Object>(value)->arguments, 0, what) : value;
    if (!as<Sequence>(list))
        fail("its {} is {}, not a tuple", what, printable(spell(list)));
    limits::requireRank(std::ssize(itemsOf(list)));
    Shape integers;
    for (const Value& item : itemsOf(list))
        integers.push_back(requireInteger(item, what));
    return integers;
}

std::string spell(const Value& value) {
    Speller speller;
    speller.add(value);
    return speller.finish();
}

} // namespace loupe::python
