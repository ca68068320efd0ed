#include "ui/run/cell_text.h"

#include "ui/common/wording.h"

#include <ranges>

namespace loupe {

using training::Series;

QString CellText::figures(const Series& series, std::size_t row, std::size_t column) {
    const training::Figures* found = series.figuresAt(row, column);
    if (!found || !found->wasRead)
        return found || series.unreadFileAt(column) ? tr("not read") : tr("not in this checkpoint");
    QStringList parts;
    if (found->finite > 0)
        parts << tr("rms %1").arg(wording::rounded(found->rms, 3))
              << tr("largest %1").arg(wording::rounded(found->largest(), 3));
    if (const std::optional<double> change = series.changeAt(row, column))
        parts << tr("change %1 %").arg(wording::rounded(100 * *change, *change < 9 ? 3 : 5));
    if (found->nan > 0)
        parts << tr("%1 NaN").arg(wording::count(found->nan));
    if (found->inf > 0)
        parts << tr("%1 infinite").arg(wording::count(found->inf));
    return parts.join(" · ");
}

QStringList CellText::remarks(const Series& series, std::size_t row, std::size_t column) {
    QStringList lines;
    for (const Series::Event& event : std::ranges::equal_range(series.events, column, {}, &Series::Event::column))
        if (event.row == row && severityOf(event.remark->kind) >= Severity::Warning && lines.size() < 2)
            lines << wording::plain(event.remark->message);
    if (const auto& candidates = series.rows[row].candidates; candidates && !candidates->empty()) {
        constexpr std::size_t mostNamed = 4;
        QStringList names;
        for (const std::size_t candidate : *candidates | std::views::take(mostNamed))
            names << wording::breakable(wording::plain(series.rows[candidate].name));
        if (candidates->size() > mostNamed)
            names << tr("and %1 more").arg(candidates->size() - mostNamed);
        lines << tr("the files do not settle whose state it is: one of %1").arg(names.join(", "));
    }
    return lines;
}

} // namespace loupe
