#include "engine/formats/walk_guard.h"
#include "engine/platform/limits.h"
#include "engine/platform/text.h"
#include "engine/reader/hdf5/dataset.h"
#include "engine/reader/matlab/arrays.h"
#include "engine/reader/readers.h"

#include <charconv>
#include <map>

namespace loupe::reader {
namespace {

using hdf5::Object;

std::optional<DType> typeOfClass(std::string_view name) {
    if (name == "double" || name == "canonical empty")
        return Scalar::Float64;
    if (name == "single")
        return Scalar::Float32;
    return name == "logical" ? Scalar::Bool : DType::named(name);
}

/// MATLAB writes its column-major arrays as row-major ones with the axes reversed.
Tensor asMatlabSeesIt(const Tensor& stored, std::string_view className) {
    Layout layout = stored.layout();
    std::ranges::reverse(layout.shape);
    std::ranges::reverse(layout.strides);
    const bool isLogical = className == "logical" && stored.type().size() == 1;
    return {isLogical ? Scalar::Bool : stored.type(), layout, stored.storage()};
}

/// A version 7.3 file is an HDF5 file whose attributes give the classes. Cells hold references to their contents.
class GroupWalk {
public:
    explicit GroupWalk(const Input& input) : m_job(input.job()) {
        const Object root = Object::rootOf(std::make_shared<hdf5::Container>(input.origin()));
        for (const hdf5::Link& link : root.links())
            if (const std::optional<Object> variable = root.find(link.name);
                variable && link.name != "#refs#" && link.name != "#subsystem#")
                visit(*variable, link.name);
    }

    Collection takeFile() { return std::move(m_file); }

private:
    void visit(const Object& object, const std::string& name) {
        if (!m_guard.admits(object))
            return;
        m_guard.descend(object, [&] {
            const std::string className = object.attribute("MATLAB_class");
            const bool isEmpty = object.attribute("MATLAB_empty") == "1";
            if (className == "struct" && object.isGroup()) {
                visitStruct(object, name);
            } else if (className == "cell" && !isEmpty) {
                std::int64_t number = 0;
                for (const Object& item : object.referents())
                    visit(item, fmt::format("{}.{}", name, number++));
            } else if (isEmpty && (className == "cell" || className == "struct")) {
                m_file.addOtherValue(name, translated("<empty>"));
            } else {
                addArray(object, className, isEmpty, name);
            }
        });
    }

    /// In an array of structs, each field is a dataset of references that has no class.
    void visitStruct(const Object& group, const std::string& name) {
        std::vector<std::pair<std::string, std::vector<Object>>> columns;
        std::size_t length = 0;
        for (const hdf5::Link& link : group.links()) {
            const std::optional<Object> field = group.find(link.name);
            if (field && field->isDataset() && field->attribute("MATLAB_class").empty())
                length = std::max(length, columns.emplace_back(link.name, field->referents()).second.size());
            else if (field)
                visit(*field, fmt::format("{}.{}", name, link.name));
        }
        for (std::size_t number = 0; number < length; ++number)
            for (const auto& [field, items] : columns)
                if (number < items.size())
                    visit(items[number], fmt::format("{}.{}.{}", name, number, field));
    }

    void addArray(const Object& object, const std::string& className, bool isEmpty, const std::string& name) {
        const auto [known, isNew] = m_arrays.try_emplace(object);
        if (isNew) {
            const TensorEntry failure =
                TensorEntry::guarded("", [&](TensorEntry&) { known->second = arraysOf(object, className, isEmpty); });
            if (!failure.unsupported.empty())
                known->second = {failure};
        }
        for (TensorEntry entry : known->second) {
            entry.name.insert(0, name);
            m_file.add(std::move(entry));
        }
    }

    /// Two for complex integers, which no tensor type holds, and otherwise one.
    std::vector<TensorEntry> arraysOf(const Object& object, const std::string& className, bool isEmpty) const {
        const std::optional<DType> type = className == "char" ? Scalar::UInt16 : typeOfClass(className);
        if (!type)
            fail("{}", matlab::whyNotRead(className));
        if (object.isGroup())
            return {sparseOf(object, *type, className)};
        if (isEmpty) { // The dataset holds its size.
            const Shape size = integersOf<Shape>(tensorOf(object));
            if (elementCount(size) != 0)
                fail("it is marked as empty, but its size is {}", shapeText(size));
            return {TensorEntry::plain(className == "char" ? matlab::stringsOf({}, size) : Tensor::zeros(*type, size))};
        }
        if (className == "char") {
            const Tensor codes = tensorOf(object);
            const Shape size(codes.shape().rbegin(), codes.shape().rend());
            return {TensorEntry::plain(matlab::stringsOf(integersOf<std::u32string>(codes), size))};
        }
        std::vector<TensorEntry> parts = hdf5::tensorsOf(object, {"real", "imag"}, m_job);
        for (TensorEntry& part : parts) {
            if (!part.values)
                continue;
            const std::string suffix = part.name;
            part = TensorEntry::plain(asMatlabSeesIt(*part.values, className));
            part.name = suffix;
        }
        return parts;
    }

    TensorEntry sparseOf(const Object& group, DType type, const std::string& className) const {
        const auto list = [&](const std::string& name, DType ifMissing) { // One of all zeros has only "jc".
            const std::optional<Object> found = group.find(name);
            return found ? asMatlabSeesIt(tensorOf(*found), name == "data" ? className : "")
                         : Tensor::zeros(ifMissing, {0});
        };
        const std::string rowsText = group.attribute("MATLAB_sparse");
        std::int64_t rows = -1;
        std::from_chars(rowsText.data(), rowsText.data() + rowsText.size(), rows);
        const Tensor starts = list("jc", Scalar::Int64);
        return matlab::sparseMatrix({rows, starts.count() - 1}, list("data", type), list("ir", Scalar::Int64), starts);
    }

    Tensor tensorOf(const Object& dataset) const {
        const std::vector<TensorEntry> parts = hdf5::tensorsOf(dataset, {"real", "imag"}, m_job);
        if (const std::optional<Tensor> values = parts.size() == 1 ? parts[0].values : std::nullopt)
            return *values;
        fail("{}",
             parts.size() == 1 ? parts[0].unsupported : translated("it is not stored as MATLAB stores its class"));
    }

    template <typename List>
    List integersOf(const Tensor& tensor) const {
        limits::requireTextBytes(tensor.bytes());
        std::vector<std::byte> bytes(tensor.bytes());
        TensorReader(tensor, m_job).read(tensor.layout(), bytes);
        List integers(tensor.count(), 0);
        const std::int64_t size = tensor.type().size();
        for (std::int64_t at = 0; at < std::ssize(integers); ++at) // Processors are little-endian.
            std::memcpy(&integers[at], &bytes[at * size], std::min<std::size_t>(size, sizeof integers[at]));
        return integers;
    }

    const Job& m_job;
    Collection m_file;
    WalkGuard<Object> m_guard{m_job};
    std::map<Object, std::vector<TensorEntry>> m_arrays;
};

} // namespace

Collection readMatlab73(const Input& input) {
    return GroupWalk(input).takeFile();
}

} // namespace loupe::reader
