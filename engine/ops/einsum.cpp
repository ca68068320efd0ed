#include "engine/ops/products.h"
#include "engine/ops/reductions.h"
#include "engine/platform/text.h"
#include "engine/tensor/lineage.h"

#include <map>
#include <utility>

namespace loupe::ops {
namespace {

/// One for each axis. Those that "..." stands for are negative: the last of them is −1.
using Labels = Axes;

struct Factor {
    Tensor tensor;
    Labels labels;

    bool has(int label) const { return std::ranges::count(labels, label) > 0; }

    Axes axesOf(const Labels& wanted) const {
        Axes axes;
        for (const int label : wanted)
            axes.push_back(static_cast<int>(std::ranges::find(labels, label) - labels.begin()));
        return axes;
    }

    Shape lengths(const Labels& wanted) const { return lengthsOf(tensor.shape(), axesOf(wanted)); }
};

template <typename List>
List joined(List first, const List& second, const List& third) {
    first.insert(first.end(), second.begin(), second.end());
    first.insert(first.end(), third.begin(), third.end());
    return first;
}

Labels labelsOf(std::string_view text, int dottedAxes) {
    Labels labels;
    bool dotted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (text.substr(at, 3) == "..." && !std::exchange(dotted, true)) {
            for (int label = -dottedAxes; label < 0; ++label)
                labels.push_back(label);
            at += 2;
        } else if ((letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z')) {
            labels.push_back(letter);
        } else {
            fail("the subscripts {} may have only letters and one '...'", quote(text));
        }
    }
    return labels;
}

/// A label that comes twice takes the diagonal.
Factor termOf(const Tensor& tensor, std::string_view text) {
    const Labels labels = labelsOf(text, tensor.rank() - static_cast<int>(labelsOf(text, 0).size()));
    if (std::ssize(labels) != tensor.rank())
        fail("the subscripts {} do not fit a tensor of rank {}", quote(text), tensor.rank());
    Labels distinct;
    Layout layout{.offset = tensor.layout().offset};
    for (int axis = 0; axis < tensor.rank(); ++axis) {
        const auto place = std::ranges::find(distinct, labels[axis]) - distinct.begin();
        if (place == std::ssize(distinct)) {
            distinct.push_back(labels[axis]);
            layout.shape.push_back(tensor.shape()[axis]);
            layout.strides.push_back(0);
        } else if (layout.shape[place] != tensor.shape()[axis]) {
            fail("the subscripts {} repeat a letter for axes of different lengths", quote(text));
        }
        layout.strides[place] += tensor.layout().strides[axis];
    }
    return {tensor.viewAs(std::move(layout)), distinct};
}

void broadcastTerms(std::vector<Factor>& terms) {
    std::map<int, std::int64_t> lengths;
    for (const Factor& term : terms) {
        for (int axis = 0; axis < term.tensor.rank(); ++axis) {
            const std::int64_t length = term.tensor.shape()[axis];
            std::int64_t& known = lengths.try_emplace(term.labels[axis], length).first->second;
            if (known != 1 && length != 1 && known != length)
                fail("one subscript stands for axes of the lengths {} and {}", known, length);
            known = length == 1 ? known : length;
        }
    }
    for (Factor& term : terms) {
        Shape shape;
        for (const int label : term.labels)
            shape.push_back(lengths[label]);
        term.tensor = broadcastTo(term.tensor, shape);
    }
}

Factor summed(const Factor& term, const std::function<bool(int)>& isNeeded, Scalar type) {
    Labels kept;
    Labels dropped;
    for (const int label : term.labels)
        (isNeeded(label) ? kept : dropped).push_back(label);
    return {dropped.empty() ? term.tensor : reduce(Reduction::Sum, term.tensor, {term.axesOf(dropped)}, type), kept};
}

/// One batched matrix product.
Factor contracted(const Factor& a, const Factor& b, const std::function<bool(int)>& isNeeded, Scalar type) {
    Labels batch;
    Labels inner;
    Labels rows;
    Labels columns;
    for (const int label : a.labels)
        (!b.has(label) ? rows : isNeeded(label) ? batch : inner).push_back(label);
    std::ranges::copy_if(b.labels, std::back_inserter(columns), [&](int label) { return !a.has(label); });
    const auto matrices = [&](const Factor& term, const Labels& down, const Labels& across) {
        return reshape(
            permute(term.tensor, term.axesOf(joined(batch, down, across))),
            {elementCount(term.lengths(batch)), elementCount(term.lengths(down)), elementCount(term.lengths(across))});
    };
    const Tensor left = matrices(a, rows, inner);
    const Tensor right = matrices(b, inner, columns);
    const Tensor product = inner.empty() ? map(Function::Multiply, type, {left, right}) : matmul(left, right, type);
    return {reshape(product, joined(a.lengths(batch), a.lengths(rows), b.lengths(columns))),
            joined(batch, rows, columns)};
}

struct Equation {
    std::vector<Factor> terms;
    std::map<int, int> termsWith;
    Labels output;
};

Equation parsed(std::string_view equation, const std::vector<Tensor>& operands) {
    std::string text(equation);
    std::erase(text, ' ');
    const std::size_t arrow = text.find("->");
    const std::string inputs = text.substr(0, arrow);
    if (std::ranges::count(inputs, ',') + 1 != std::ssize(operands))
        fail("the equation {} does not have {} operands", quote(equation), operands.size());
    std::vector<Factor> terms;
    std::map<int, int> termsWith;
    for (std::size_t start = 0; const Tensor& operand : operands) {
        const std::size_t end = inputs.find(',', start);
        terms.push_back(termOf(operand, std::string_view(inputs).substr(start, end - start)));
        for (const int label : terms.back().labels)
            ++termsWith[label];
        start = end + 1;
    }
    broadcastTerms(terms);

    Labels output;
    if (arrow == std::string::npos) {
        for (const auto& [label, count] : termsWith)
            if (label < 0 || std::ranges::count(inputs, label) == 1)
                output.push_back(label);
    } else {
        output = labelsOf(text.substr(arrow + 2), termsWith.empty() ? 0 : std::max(-termsWith.begin()->first, 0));
    }
    for (const int label : output)
        if (!termsWith.contains(label) || std::ranges::count(output, label) > 1)
            fail("each letter after the arrow of {} must come once, and also before it", quote(equation));

    return {terms, termsWith, output};
}

std::vector<Lineage::Input> sourcesOf(const Equation& equation) {
    std::vector<Lineage::Input> inputs;
    for (const Factor& term : equation.terms) {
        Lineage::Input& input =
            inputs.emplace_back(Lineage::Input{term.tensor.storage()->id(), placementOf(term.tensor), {}});
        for (const int label : term.labels) {
            const auto kept = std::ranges::find(equation.output, label);
            input.axes.push_back(kept == equation.output.end()
                                     ? Lineage::Axis::whole(term.lengths({label}).front())
                                     : Lineage::Axis::like(static_cast<int>(kept - equation.output.begin())));
        }
    }
    return inputs;
}

} // namespace

std::vector<Layout> layoutsAlongResult(std::string_view equation, const std::vector<Tensor>& operands) {
    const Equation parts = parsed(equation, operands);
    std::vector<Layout> layouts;
    for (const Factor& term : parts.terms) {
        Layout& layout = layouts.emplace_back();
        for (const int label : parts.output) {
            const int axis = term.axesOf({label}).front();
            layout.shape.push_back(term.has(label) ? term.tensor.shape()[axis] : 1);
            layout.strides.push_back(term.has(label) ? term.tensor.layout().strides[axis] : 0);
        }
    }
    return layouts;
}

Tensor einsum(std::string_view equation, const std::vector<Tensor>& operands, Scalar type) {
    Equation parts = parsed(equation, operands);
    const std::vector<Factor>& terms = parts.terms;
    std::map<int, int>& termsWith = parts.termsWith;
    const Labels& output = parts.output;
    const auto isNeeded = [&](int label) { return termsWith[label] > 0 || std::ranges::count(output, label) > 0; };
    const auto take = [&](const Factor& term) {
        for (const int label : term.labels)
            --termsWith[label];
    };
    take(terms.front());
    Factor result = summed(terms.front(), isNeeded, type);
    for (const Factor& term : std::span(terms).subspan(1)) {
        take(term);
        result = contracted(
            result,
            summed(term, [&](int label) { return isNeeded(label) || result.has(label); }, type), isNeeded, type);
    }
    const Tensor ordered = permute(result.tensor, result.axesOf(output));
    return ordered.storage() == operands.front().storage() ? ordered : withLineage(ordered, sourcesOf(parts));
}

} // namespace loupe::ops
