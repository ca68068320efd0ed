#include "ui/tensor/readout.h"

#include "engine/queries/tiles.h"
#include "ui/common/wording.h"

namespace loupe {

Readout::Readout(Focus& focus) : m_focus(&focus) {
    connect(&focus, &Focus::cursorChanged, this, [this] { readOut(m_focus->cursor()); });
    connect(&focus, &Focus::tensorChanged, this, [this] { readOut(std::nullopt); });
}

void Readout::hover(const std::optional<Index>& index) {
    readOut(index ? index : m_focus->cursor());
}

void Readout::readOut(const std::optional<Index>& index) {
    if (!index || !m_focus->info()) {
        m_reading = {};
        emit changed({});
        return;
    }
    QStringList places;
    for (int axis = 0; axis < std::ssize(*index); ++axis)
        places << (axis == m_colourAxis ? ":" : QString::number((*index)[axis]));
    const auto done = [this, place = places.join(", "),
                       token = index->empty() ? QString()
                                              : m_focus->tokenOf(index->front())](const std::vector<Element>& values) {
        QStringList texts;
        for (const Element& value : values)
            texts << wording::exact(value);
        emit changed(QString("[%1] = %2").arg(place, texts.join(", ")) + (token.isEmpty() ? token : "    " + token));
    };
    const std::int64_t channels =
        m_colourAxis == Slicing::none ? 1 : m_focus->info()->shape.value_or(Shape()).at(m_colourAxis);
    m_reading = m_focus->session().ask(
        ElementsQuery{m_focus->tensorId(), {*index, Slicing::none, m_colourAxis}, {0, 1}, {0, channels}},
        {done, m_focus->problemHandler()});
}

} // namespace loupe
