#include "engine/formats/python/pickle.h"

#include "engine/formats/python/spelt_bytes.h"
#include "engine/platform/checked.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"

#include <charconv>
#include <cmath>
#include <sstream>
#include <unordered_map>
#include <utility>

namespace loupe::python {
namespace {

constexpr std::int64_t previewBytes = 256;

class Unpickler {
public:
    Unpickler(ByteCursor& cursor, Heap& heap, const ObjectWatcher& watcher)
        : m_cursor(&cursor), m_heap(&heap), m_watcher(&watcher), m_start(cursor.position()) {}

    Value run() {
        for (Op op = next<Op>(); op != Op::Stop; op = next<Op>()) {
            m_op = op;
            if (!pushAtom(op) && !pushComposite(op) && !fill(op) && !rearrange(op))
                failDamaged(phrase("the unknown instruction 0x{:02x}", static_cast<int>(op)));
            limits::requireHeaderBytes(m_cursor->position() - m_start - m_skippedBytes);
        }
        return pop();
    }

private:
    [[noreturn]] void failDamaged(std::string_view what) const {
        fail("its pickle is damaged: {} at byte {}", what, m_cursor->position() - m_start);
    }

    template <typename T>
    T next() {
        return m_cursor->number<T>();
    }

    bool push(Value value) {
        m_stack.push_back(value);
        return true;
    }

    /// The values from `first` up, which may not reach under the latest mark.
    std::vector<Value> popFrom(std::int64_t first) {
        if (first < (m_marks.empty() ? 0 : m_marks.back()))
            failDamaged(translated("a value is missing"));
        std::vector<Value> values(m_stack.begin() + first, m_stack.end());
        m_stack.resize(first);
        return values;
    }

    std::vector<Value> popLast(std::int64_t count) { return popFrom(std::ssize(m_stack) - count); }

    std::vector<Value> popMarked() {
        if (m_marks.empty())
            failDamaged(translated("a mark is missing"));
        const std::int64_t first = m_marks.back();
        m_marks.pop_back();
        return popFrom(first);
    }

    Value top() const {
        if (std::ssize(m_stack) <= (m_marks.empty() ? 0 : m_marks.back()))
            failDamaged(translated("a value is missing"));
        return m_stack.back();
    }

    Value pop() {
        const Value value = top();
        m_stack.pop_back();
        return value;
    }

    Value text(Text::Kind kind, std::uint64_t length) {
        const std::int64_t size = checkedSize(length);
        if (size <= limits::nameBytes)
            return m_heap->make(Text{kind, m_cursor->text(size), nullptr, m_op});
        const std::int64_t start = m_cursor->position();
        std::string preview = m_cursor->text(previewBytes);
        m_cursor->seek(start);
        m_skippedBytes += size - previewBytes;
        return m_heap->make(Text{kind, std::move(preview), m_cursor->skip(size), m_op});
    }

    /// A text of protocol 0: a line with escapes, which for Python 2's strings is in quotation marks.
    Value escapedText(Text::Kind kind) {
        const std::int64_t marks = m_op == Op::String ? 1 : 0;
        const std::int64_t start = m_cursor->position() + marks;
        while (next<char>() != '\n') {
        }
        const std::int64_t after = m_cursor->position();
        const Range line{start, std::max(start, after - 1 - marks)};
        const bool isLong = line.size() > limits::nameBytes;
        Text text{kind, {}, nullptr, kind == Text::Kind::String ? Op::BinUnicode : Op::BinString};
        for (m_cursor->seek(start); m_cursor->position() < (isLong ? start + previewBytes : line.end);) {
            if (const char32_t character = readCharacter(*m_cursor, m_op); kind == Text::Kind::String)
                appendUtf8(text.start, character);
            else
                text.start += static_cast<char>(character);
        }
        if (isLong) {
            text.whole = subSource(m_cursor->source(), start, line.size());
            text.madeBy = m_op;
            m_skippedBytes += line.size() - previewBytes;
        }
        m_cursor->seek(after);
        return m_heap->make(std::move(text));
    }

    Value decimalFloat() {
        std::istringstream digits(m_cursor->line());
        digits.imbue(std::locale::classic());
        constexpr double infinity = std::numeric_limits<double>::infinity();
        if (double value = 0; digits >> value)
            return value;
        return digits.view() == "inf" ? infinity : digits.view() == "-inf" ? -infinity : std::nan("");
    }

    /// Little-endian two's complement, of any length.
    Value integer(std::uint32_t length) {
        if (length > sizeof(std::int64_t))
            return text(Text::Kind::HugeInteger, length);
        const std::string digits = m_cursor->text(length);
        std::int64_t value = length > 0 && (digits.back() & 0x80) != 0 ? -1 : 0;
        std::memcpy(&value, digits.data(), length);
        return value;
    }

    /// Python 2 wrote 64-bit integers in decimal, whatever the protocol. Protocol 0 has its booleans among them.
    Value decimalInteger() {
        const std::string digits = m_cursor->line();
        if (m_op == Op::Int && (digits == "00" || digits == "01"))
            return digits == "01";
        std::int64_t value = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc())
            return m_heap->make(Text{Text::Kind::HugeInteger, digits, nullptr, Op::Long});
        return value;
    }

    Value bigEndianFloat() {
        auto bytes = next<std::array<char, sizeof(double)>>();
        std::ranges::reverse(bytes);
        return std::bit_cast<double>(bytes);
    }

    bool pushAtom(Op op) {
        using enum Text::Kind;
        switch (op) {
        case Op::None: return push({});
        case Op::NewTrue: return push(true);
        case Op::NewFalse: return push(false);
        case Op::BinInt1: return push(std::int64_t{next<std::uint8_t>()});
        case Op::BinInt2: return push(std::int64_t{next<std::uint16_t>()});
        case Op::BinInt: return push(std::int64_t{next<std::int32_t>()});
        case Op::Long1: return push(integer(next<std::uint8_t>()));
        case Op::Long4: return push(integer(next<std::uint32_t>()));
        case Op::Int:
        case Op::Long: return push(decimalInteger());
        case Op::Float: return push(decimalFloat());
        case Op::Unicode: return push(escapedText(String));
        case Op::String: return push(escapedText(Bytes));
        case Op::NextBuffer: return push({}); // It was sent apart from the pickle.
        case Op::BinFloat: return push(bigEndianFloat());
        case Op::ShortBinUnicode: return push(text(String, next<std::uint8_t>()));
        case Op::BinUnicode: return push(text(String, next<std::uint32_t>()));
        case Op::BinUnicode8: return push(text(String, next<std::uint64_t>()));
        case Op::ShortBinString:
        case Op::ShortBinBytes: return push(text(Bytes, next<std::uint8_t>()));
        case Op::BinString:
        case Op::BinBytes: return push(text(Bytes, next<std::uint32_t>()));
        case Op::BinBytes8:
        case Op::ByteArray8: return push(text(Bytes, next<std::uint64_t>()));
        default: return false;
        }
    }

    Value sequence(std::vector<Value> items) { return m_heap->make(Sequence{std::move(items), false, m_op}); }
    Value tuple(std::vector<Value> items) { return m_heap->make(Sequence{std::move(items), true}); }
    Value call(Value callable, Value arguments) {
        return m_heap->make(Object{.callable = callable, .arguments = arguments, .madeBy = m_op});
    }

    Value global(std::string_view module, std::string_view attribute) {
        constexpr std::size_t longestPart = 256; // A text in the memo can be named again and again for two bytes.
        std::string name = fmt::format("{}.{}", module.substr(0, longestPart), attribute.substr(0, longestPart));
        // Some writers name a global afresh for each tensor.
        const auto [known, isNew] = m_globals.try_emplace(name);
        if (isNew)
            known->second = m_heap->make(Global{std::move(name), std::min(module.size(), longestPart)});
        return known->second;
    }

    Value globalFromLines() {
        const std::string module = m_cursor->line();
        return global(module, m_cursor->line());
    }

    bool pushComposite(Op op) {
        switch (op) {
        case Op::EmptyTuple: return push(tuple({}));
        case Op::EmptyList:
        case Op::EmptySet: return push(sequence({}));
        case Op::Tuple1: return push(tuple(popLast(1)));
        case Op::Tuple2: return push(tuple(popLast(2)));
        case Op::Tuple3: return push(tuple(popLast(3)));
        case Op::Tuple: return push(tuple(popMarked()));
        case Op::List:
        case Op::FrozenSet: return push(sequence(popMarked()));
        case Op::EmptyDict: return push(call({}, {}));
        case Op::Dict: {
            const std::vector<Value> pairs = popMarked();
            return push(call({}, {})) && setItems(pairs);
        }
        case Op::Global: return push(globalFromLines());
        case Op::StackGlobal: {
            const Value attribute = pop();
            return push(global(textOf(pop()), textOf(attribute)));
        }
        case Op::Reduce:
        case Op::NewObj: {
            const Value arguments = pop();
            return push(call(pop(), arguments)) && showTopToWatcher();
        }
        case Op::NewObjEx: {
            const std::vector<Value> parts = popLast(3);
            return push(
                m_heap->make(Object{.callable = parts[0], .arguments = parts[1], .state = parts[2], .madeBy = op}));
        }
        case Op::Inst: {
            const Value callable = globalFromLines();
            return push(call(callable, sequence(popMarked())));
        }
        case Op::Obj: {
            const std::vector<Value> parts = popMarked();
            if (parts.empty())
                failDamaged(translated("a class is missing"));
            return push(call(parts[0], sequence({parts.begin() + 1, parts.end()})));
        }
        case Op::PersId:
            return push(m_heap->make(Persistent{m_heap->make(Text{Text::Kind::String, m_cursor->line()})}));
        case Op::BinPersId: return push(m_heap->make(Persistent{pop()}));
        default: return false;
        }
    }

    Object& topObject() const {
        Object* object = as<Object>(top());
        if (!object)
            failDamaged(translated("something that is not a container is filled"));
        return *object;
    }

    bool showTopToWatcher() {
        const std::int64_t before = m_cursor->position();
        if (*m_watcher)
            m_stack.back() = (*m_watcher)(topObject());
        m_skippedBytes += m_cursor->position() - before;
        return true;
    }

    bool append(const std::vector<Value>& values) {
        Sequence* list = as<Sequence>(top());
        std::vector<Value>& items = list ? list->items : topObject().items;
        items.insert(items.end(), values.begin(), values.end());
        return true;
    }

    bool setItems(const std::vector<Value>& pairs) {
        if (pairs.size() % 2 != 0)
            failDamaged(translated("a key has no value"));
        Object& dict = topObject();
        for (std::size_t key = 0; key < pairs.size(); key += 2)
            dict.entries.emplace_back(pairs[key], pairs[key + 1]);
        return true;
    }

    bool fill(Op op) {
        switch (op) {
        case Op::Append: return append(popLast(1));
        case Op::Appends:
        case Op::AddItems: return append(popMarked());
        case Op::SetItem: return setItems(popLast(2));
        case Op::SetItems: return setItems(popMarked());
        case Op::Build: {
            const Value state = pop();
            if (as<Persistent>(top())) // The oldest checkpoints give a state to tensors that lie outside the pickle.
                return true;
            topObject().state = state;
            return showTopToWatcher();
        }
        default: return false;
        }
    }

    void recall(std::uint64_t key) {
        const auto found = m_memo.find(key);
        if (found == m_memo.end())
            failDamaged(translated("a reference to nothing"));
        push(found->second);
    }

    bool rearrange(Op op) {
        switch (op) {
        case Op::Proto: next<std::uint8_t>(); break;
        case Op::Frame: next<std::uint64_t>(); break;
        case Op::Mark: m_marks.push_back(std::ssize(m_stack)); break;
        case Op::Pop: pop(); break;
        case Op::PopMark: popMarked(); break;
        case Op::Dup: push(top()); break;
        case Op::ReadOnlyBuffer: break;
        case Op::Put: m_memo[requireInteger(decimalInteger(), "reference")] = top(); break;
        case Op::Get: recall(requireInteger(decimalInteger(), "reference")); break;
        case Op::BinPut: m_memo[next<std::uint8_t>()] = top(); break;
        case Op::LongBinPut: m_memo[next<std::uint32_t>()] = top(); break;
        case Op::Memoize: m_memo.insert_or_assign(m_memo.size(), top()); break;
        case Op::BinGet: recall(next<std::uint8_t>()); break;
        case Op::LongBinGet: recall(next<std::uint32_t>()); break;
        default: return false;
        }
        return true;
    }

    ByteCursor* m_cursor;
    Heap* m_heap;
    const ObjectWatcher* m_watcher;
    std::int64_t m_start;
    Op m_op = Op::Stop; ///< The one that is being carried out.
    std::int64_t m_skippedBytes = 0;
    std::vector<Value> m_stack;
    std::vector<std::int64_t> m_marks;
    std::unordered_map<std::uint64_t, Value> m_memo;
    std::unordered_map<std::string, Value> m_globals;
};

} // namespace

Value readPickle(ByteCursor& cursor, Heap& heap, const ObjectWatcher& watcher) {
    return Unpickler(cursor, heap, watcher).run();
}

} // namespace loupe::python
