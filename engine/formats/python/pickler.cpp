#include "engine/formats/python/pickler.h"

#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <unordered_map>
#include <utility>

namespace loupe::python {
namespace {

class Pickler {
public:
    Pickler(const StandIn& standIn, const Job& job) : m_standIn(standIn), m_job(job) {}

    SourcePtr run(const Value& root) {
        add(root);
        emit(Op::Stop);
        m_parts.insert(m_parts.begin(), memorySource({static_cast<char>(Op::Proto), m_protocol}));
        m_parts.push_back(memorySource(std::move(m_pending)));
        return joinedSource(std::move(m_parts));
    }

private:
    template <typename... Numbers>
    void emit(Op op, Numbers... numbers) {
        m_pending += static_cast<char>(op);
        (m_pending.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
    }

    void add(const Value& value) {
        m_job.throwIfCancelled();
        if (const auto known = m_memo.find(value); known != m_memo.end())
            return emit(Op::LongBinGet, known->second);
        limits::requireNesting(++m_depth);
        std::visit([this](const auto& held) { put(held); }, value);
        --m_depth;
    }

    void remember(const Value& value) {
        emit(Op::LongBinPut, m_memo.try_emplace(value, static_cast<std::uint32_t>(m_memo.size())).first->second);
    }

    void addMarked(std::span<const Value> items, Op closing) {
        emit(Op::Mark);
        for (const Value& item : items)
            add(item);
        emit(closing);
    }

    void put(std::monostate /*none*/) { emit(Op::None); }
    void put(bool truth) { emit(truth ? Op::NewTrue : Op::NewFalse); }

    void put(std::int64_t number) {
        if (std::in_range<std::int32_t>(number))
            emit(Op::BinInt, static_cast<std::int32_t>(number));
        else
            emit(Op::Long1, std::uint8_t{sizeof number}, number);
    }

    void put(double number) {
        auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
        std::ranges::reverse(bytes);
        emit(Op::BinFloat, bytes);
    }

    void putLength(Op madeBy, std::int64_t size) {
        switch (madeBy) {
        case Op::Long: return emit(madeBy); // Its digits end with their line.
        case Op::Long1:
        case Op::ShortBinBytes:
        case Op::ShortBinString: return emit(madeBy, static_cast<std::uint8_t>(size));
        case Op::BinBytes8:
        case Op::BinUnicode8:
        case Op::ByteArray8: return emit(madeBy, size);
        default:
            if (!std::in_range<std::uint32_t>(size))
                failLimit("a string of 4 GiB or more cannot be saved");
            emit(madeBy == Op::ShortBinUnicode ? Op::BinUnicode : madeBy, static_cast<std::uint32_t>(size));
        }
    }

    void put(Text* text) {
        if (text->isEscaped())
            fail("it has a long text in pickle's protocol 0, which cannot be written again");
        putLength(text->madeBy, text->size());
        if (text->whole)
            m_parts.insert(m_parts.end(), {memorySource(std::exchange(m_pending, {})), text->whole});
        else
            m_pending += text->start + (text->madeBy == Op::Long ? "\n" : "");
        remember(text);
    }

    void put(Sequence* sequence) {
        if (sequence->isTuple || sequence->madeBy == Op::FrozenSet) {
            addMarked(sequence->items, sequence->isTuple ? Op::Tuple : Op::FrozenSet);
            return remember(sequence);
        }
        const bool isSet = sequence->madeBy == Op::EmptySet;
        emit(isSet ? Op::EmptySet : Op::EmptyList);
        remember(sequence);
        if (!sequence->items.empty())
            addMarked(sequence->items, isSet ? Op::AddItems : Op::Appends);
    }

    void create(const Object& object) {
        if (isNone(object.callable))
            return emit(Op::EmptyDict);
        if (object.madeBy == Op::NewObjEx) // Its keywords were not kept.
            fail("an object of the class {} cannot be saved again", quote(nameOf(object.callable)));
        if (object.madeBy == Op::Inst || object.madeBy == Op::Obj) {
            std::vector<Value> parts = {object.callable};
            std::ranges::copy(itemsOf(object.arguments), std::back_inserter(parts));
            return addMarked(parts, Op::Obj);
        }
        add(object.callable);
        add(object.arguments);
        emit(object.madeBy);
    }

    void put(Object* object) {
        create(*object);
        remember(object);
        if (!object->items.empty())
            addMarked(object->items, Op::Appends);
        if (!object->entries.empty()) {
            emit(Op::Mark);
            for (const auto& [key, item] : object->entries) {
                add(key);
                add(item);
            }
            emit(Op::SetItems);
        }
        if (!isNone(object->state)) {
            add(object->state);
            emit(Op::Build);
        }
    }

    void put(Global* global) {
        const std::string_view name = global->name;
        if (name.find('\n') != std::string_view::npos)
            fail("the name {} cannot be saved again", quote(name));
        if (name.rfind('.') != global->moduleBytes)
            m_protocol = 4; // The first in which Python looks for a class within a class.
        emit(Op::Global);
        m_pending += fmt::format("{}\n{}\n", name.substr(0, global->moduleBytes), name.substr(global->moduleBytes + 1));
        remember(global);
    }

    void put(Persistent* reference) {
        const Value written = m_standIn(reference);
        const Persistent* other = as<Persistent>(written);
        add(other ? other->id : written);
        if (other)
            emit(Op::BinPersId);
    }

    const StandIn& m_standIn;
    const Job& m_job;
    std::vector<SourcePtr> m_parts;
    std::string m_pending;
    std::unordered_map<Value, std::uint32_t> m_memo;
    std::int64_t m_depth = 0;
    char m_protocol = 2;
};

} // namespace

SourcePtr pickled(const Value& root, const StandIn& standIn, const Job& job) {
    return Pickler(standIn, job).run(root);
}

} // namespace loupe::python
