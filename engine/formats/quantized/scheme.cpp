#include "engine/formats/quantized/scheme.h"

#include "engine/platform/checked.h"
#include "engine/platform/text.h"

#include <set>

namespace loupe::quantized {

std::optional<std::size_t> Module::numberOf(std::string_view part) const {
    const auto found = m_numbers->find(fmt::format("{}{}", m_prefix, part));
    return found != m_numbers->end() ? std::optional(found->second) : std::nullopt;
}

bool Module::has(std::string_view part, Scalar type) const {
    const std::optional<std::size_t> number = numberOf(part);
    return number && m_file->tensors[*number].dtype == nameOf(type);
}

std::int64_t Module::columnsOf(std::string_view part) const {
    const std::optional<std::size_t> number = numberOf(part);
    const Shape shape = number ? m_file->tensors[*number].shape.value_or(Shape()) : Shape();
    return shape.empty() ? 0 : shape.back();
}

const Tensor& Module::take(std::string_view part) {
    const std::optional<std::size_t> number = numberOf(part);
    if (!number)
        fail("its part {} is missing; if the model has shards, open its folder", quote(part));
    const TensorEntry& entry = m_file->tensors[*number];
    if (!entry.values || entry.values->count() == 0 || entry.values->type().typeClass() > TypeClass::Float)
        fail("its part {} cannot be read: {}", quote(part),
             entry.values ? translated("it holds no real numbers") : entry.unsupported);
    m_taken.push_back(*number);
    return *entry.values;
}

const Tensor& Module::take(std::string_view part, const Shape& shape) {
    const Tensor& tensor = take(part);
    if (tensor.shape() != shape)
        fail("its part {} is {}, where {} is needed", quote(part), shapeText(tensor.shape()), shapeText(shape));
    return tensor;
}

const Tensor& Module::takeMatrix(std::string_view part, Scalar type) {
    const Tensor& tensor = take(part);
    if (tensor.scalar() != type || tensor.rank() < 2)
        fail("its part {} is no matrix of {}", quote(part), nameOf(type));
    return tensor;
}

double Module::takeNumber(std::string_view part) {
    const Tensor& tensor = take(part);
    if (tensor.count() != 1)
        fail("its part {} is not one number", quote(part));
    return toDouble(TensorReader(tensor, *m_job).elements(tensor.layout()).front());
}

std::int64_t Module::groupLength(std::int64_t columns, std::int64_t groups) const {
    if (groups == 1)
        return columns;
    std::vector<simdjson::dom::element> stated = m_settings->ofWeights("group_size");
    if (simdjson::dom::element own;
        m_settings->exist() && m_settings->require({})["group_size"].get(own) == simdjson::SUCCESS)
        stated.push_back(own);
    std::set<std::int64_t> fitting;
    for (const simdjson::dom::element each : stated)
        if (const std::int64_t length = sizeIn(each); length > 0 && divideRoundingUp(columns, length) == groups)
            fitting.insert(length);
    if (fitting.size() == 1)
        return *fitting.begin();
    if (!stated.empty() || columns % groups != 0)
        fail("it has {} groups in a row of {}, and its settings give no one length that fits", groups, columns);
    return columns / groups;
}

std::int64_t rowsOf(const Shape& shape) {
    return elementCount(withColumns(shape, 1));
}

Shape withColumns(Shape shape, std::int64_t columns) {
    if (shape.empty())
        fail("one of its parts has no axis");
    shape.back() = columns;
    return shape;
}

} // namespace loupe::quantized
