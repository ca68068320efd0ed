#include "engine/formats/writers/encoders.h"

#include <map>

namespace loupe {
namespace {

/// Empty for the newer types, which are saved on a storage of plain bytes.
std::string_view storageClassOf(Scalar type) {
    using enum Scalar;
    static const std::map<Scalar, std::string_view> classes = {{Bool, "Bool"},
                                                               {Int8, "Char"},
                                                               {Int16, "Short"},
                                                               {Int32, "Int"},
                                                               {Int64, "Long"},
                                                               {UInt8, "Byte"},
                                                               {Float16, "Half"},
                                                               {BFloat16, "BFloat16"},
                                                               {Float32, "Float"},
                                                               {Float64, "Double"},
                                                               {Complex64, "ComplexFloat"},
                                                               {Complex128, "ComplexDouble"}};
    const auto found = classes.find(type);
    return found == classes.end() ? "" : found->second;
}

/// PyTorch refuses one record under two types, so a storage is saved once for each.
using StorageKey = std::pair<const Storage*, Scalar>;

StorageKey keyOf(const Tensor& tensor) {
    return {tensor.storage().get(), tensor.scalar()};
}

/// Writes pickle protocol 2, with only what torch.load(weights_only=True) accepts.
class Pickler {
public:
    Pickler(LoneViews loneViews, const Job& job) : m_loneViews(loneViews), m_job(&job) {}

    std::vector<ZipMember> members(const SavedValue& root) {
        countUsers(root);
        add(root);
        m_members.insert(m_members.begin(), {"archive/data.pkl", Content("\x80\2" + m_pickle + '.')});
        m_members.push_back({"archive/byteorder", Content("little")});
        m_members.push_back({"archive/version", Content("3\n")});
        return std::move(m_members);
    }

private:
    void countUsers(const SavedValue& value) {
        if (const auto* tensor = std::get_if<Tensor>(&value.held))
            ++m_users[keyOf(*tensor)];
        if (const auto* sequence = std::get_if<SavedValue::Sequence>(&value.held))
            std::ranges::for_each(sequence->items, [&](const SavedValue& item) { countUsers(item); });
        if (const auto* dict = std::get_if<SavedValue::Dict>(&value.held))
            std::ranges::for_each(dict->values, [&](const SavedValue& item) { countUsers(item); });
    }

    void add(const SavedValue& value) {
        std::visit([&](const auto& held) { put(held); }, value.held);
    }

    void put(std::monostate /*none*/) { m_pickle += 'N'; }
    void put(bool truth) { m_pickle += truth ? '\x88' : '\x89'; }
    void put(std::int64_t number) { m_pickle += "\x8a\x08" + bytesOf(number); }

    void put(double number) {
        const std::string bytes = bytesOf(number);
        m_pickle.append("G").append(bytes.rbegin(), bytes.rend());
    }

    void put(const std::string& text) {
        if (!std::in_range<std::uint32_t>(text.size()))
            failLimit("a string of 4 GiB or more cannot be saved");
        m_pickle += 'X' + bytesOf(static_cast<std::uint32_t>(text.size())) + text;
    }

    void put(const SavedValue::Sequence& sequence) {
        m_pickle += sequence.isTuple ? "(" : "](";
        for (const SavedValue& item : sequence.items)
            add(item);
        m_pickle += sequence.isTuple ? 't' : 'e';
    }

    void put(const SavedValue::Dict& dict) {
        m_pickle += "}(";
        for (std::size_t at = 0; at < dict.keys.size(); ++at) {
            add(dict.keys[at]);
            add(dict.values[at]);
        }
        m_pickle += 'u';
    }

    void putTuple(const Shape& numbers, std::int64_t unit) {
        m_pickle += '(';
        for (const std::int64_t number : numbers)
            put(number / unit);
        m_pickle += 't';
    }

    void put(const Tensor& tensor) {
        if (tensor.type().typeClass() == TypeClass::Text || tensor.scalar() == Scalar::Ticks)
            fail("PyTorch has no tensors of text or of times; use .npz");
        const std::int64_t size = tensor.type().size();
        const bool kept = tensor.isPlain() && liesInWholeElements(tensor) &&
                          (m_loneViews == LoneViews::Kept || m_users[keyOf(tensor)] > 1);
        const Layout layout = kept ? tensor.layout() : Layout::rowMajor(tensor.shape(), size);
        const Tensor record = kept ? tensor.viewAs(Layout::rowMajor({tensor.storage()->size() / size}, size)) : tensor;
        const std::size_t number =
            kept ? m_records.try_emplace(keyOf(tensor), m_members.size()).first->second : m_members.size();
        if (number == m_members.size())
            m_members.push_back({fmt::format("archive/data/{}", number), Content("", record, *m_job)});

        const std::string_view typed = storageClassOf(tensor.scalar());
        m_pickle += fmt::format("ctorch._utils\n_rebuild_tensor_v{}\n((", typed.empty() ? 3 : 2);
        put(std::string("storage"));
        m_pickle += typed.empty() ? "ctorch.storage\nUntypedStorage\n" : fmt::format("ctorch\n{}Storage\n", typed);
        put(std::to_string(number));
        put(std::string("cpu"));
        put(typed.empty() ? record.bytes() : record.count());
        m_pickle += "tQ";
        put(layout.offset / size);
        putTuple(layout.shape, 1);
        putTuple(layout.strides, size);
        put(false); // requires_grad
        m_pickle += "ccollections\nOrderedDict\n)R";
        if (typed.empty())
            m_pickle += fmt::format("ctorch\n{}\n", tensor.type().name());
        m_pickle += "tR";
    }

    LoneViews m_loneViews;
    const Job* m_job;
    std::string m_pickle;
    std::map<StorageKey, int> m_users;
    std::map<StorageKey, std::size_t> m_records;
    std::vector<ZipMember> m_members;
};

} // namespace

std::vector<ZipMember> checkpointMembers(const SavedValue& root, LoneViews loneViews, const Job& job) {
    return Pickler(loneViews, job).members(root);
}

} // namespace loupe
