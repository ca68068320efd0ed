#include "ui/overview/overview_model.h"

#include "engine/platform/text.h"
#include "ui/common/finding_text.h"
#include "ui/common/icons.h"
#include "ui/common/wording.h"

#include <cmath>

namespace loupe {
namespace {

using Column = OverviewModel::Column;
using Rows = std::vector<std::uint32_t>;

constexpr double noKey = std::numeric_limits<double>::quiet_NaN();

int alignmentOf(int column) {
    const bool numeric = column == Column::Size || column > Column::Distribution;
    return Qt::AlignVCenter | (numeric ? Qt::AlignRight : Qt::AlignLeft);
}

/// Rows without a key come last, whichever the order.
Rows sorted(Rows rows, const std::vector<double>& keys, const Listing& listing, Column column, Qt::SortOrder order) {
    const auto before = [&](std::uint32_t a, std::uint32_t b) {
        const bool ascending = order == Qt::AscendingOrder;
        if (column == Column::Type)
            return naturalLess(listing.tensors[ascending ? a : b].dtype, listing.tensors[ascending ? b : a].dtype);
        if (std::isnan(keys[a]) || std::isnan(keys[b]))
            return !std::isnan(keys[a]);
        return ascending ? keys[a] < keys[b] : keys[b] < keys[a];
    };
    std::ranges::stable_sort(rows, before);
    return rows;
}

} // namespace

void OverviewModel::setDocument(Document* document) {
    if (m_document)
        m_document->disconnect(this);
    m_sorting = {};
    m_only.reset();
    beginResetModel();
    m_document = document;
    m_rows.clear();
    endResetModel();
    if (!document)
        return;
    connect(document, &Document::measured, this, [this] {
        emit filled();
        if (m_only && !m_sorting.pending() && m_document->tensorsWith(*m_only).size() != m_rows.size())
            arrange();
    });
    connect(document, &Document::scanStateChanged, this, [this] {
        if (m_only || m_sortColumn >= Distribution)
            arrange();
    });
    arrange();
}

void OverviewModel::setOnly(std::optional<FindingKind> kind) {
    m_only = kind;
    arrange();
}

void OverviewModel::sort(int column, Qt::SortOrder order) {
    m_sortColumn = static_cast<Column>(std::max(column, 0));
    m_sortOrder = order;
    arrange();
}

void OverviewModel::arrange() {
    m_sorting = {};
    if (!m_document)
        return;
    Rows rows = m_document->listing().naturalOrder;
    if (m_only)
        std::erase_if(rows, [&](std::uint32_t tensor) { return !m_document->findings(tensor).has(*m_only); });
    if (m_sortColumn == Name) {
        if (m_sortOrder == Qt::DescendingOrder)
            std::ranges::reverse(rows);
        return setRows(std::move(rows));
    }
    std::vector<double> keys(m_document->listing().tensors.size());
    for (std::size_t tensor = 0; tensor < keys.size(); ++tensor)
        keys[tensor] = sortKeyOf(tensor);
    const auto work = [rows = std::move(rows), keys = std::move(keys), listing = m_document->sharedListing(),
                       column = m_sortColumn,
                       order = m_sortOrder](const Job&) { return sorted(rows, keys, *listing, column, order); };
    m_sorting = m_session->compute<Rows>(Priority::Visible, work,
                                         {[this](Rows result) { setRows(std::move(result)); }, [](const Error&) {}});
}

void OverviewModel::setRows(Rows rows) {
    if (rows == m_rows)
        return;
    beginResetModel();
    m_rows = std::move(rows);
    endResetModel();
}

double OverviewModel::sortKeyOf(std::size_t tensor) const {
    const TensorInfo& info = m_document->listing().tensors[tensor];
    if (m_sortColumn < Distribution)
        return static_cast<double>(m_sortColumn == Size ? info.bytes : info.elements);
    const Measurement* measurement = m_document->measurement(tensor);
    if (!measurement || !measurement->unsupported.empty())
        return noKey;
    const Statistics& found = measurement->statistics;
    switch (m_sortColumn) {
    case Nan: return static_cast<double>(found.nan);
    case Infinity: return static_cast<double>(found.inf);
    case Zeros: return static_cast<double>(found.zeros) / static_cast<double>(std::max<std::int64_t>(info.elements, 1));
    case Minimum: return found.finite > 0 ? toDouble(found.min) : noKey;
    case Maximum: return found.finite > 0 ? toDouble(found.max) : noKey;
    case Mean: return found.finite > 0 ? found.mean : noKey;
    case Deviation: return found.finite > 0 ? found.std : noKey;
    default: return found.finite > 0 ? found.outlierScore() : noKey;
    }
}

int OverviewModel::rowOf(std::size_t tensor) const {
    const auto found = std::ranges::find(m_rows, tensor);
    return found == m_rows.end() ? -1 : static_cast<int>(found - m_rows.begin());
}

int OverviewModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

QString OverviewModel::textOf(std::size_t tensor, Column column) const {
    const TensorInfo& info = m_document->listing().tensors[tensor];
    switch (column) {
    case Name: return wording::plain(info.name);
    case Type: return wording::plain(info.dtype);
    case Dimensions: return wording::shape(info.shape).replace(" × ", "×");
    case Size: return wording::bytes(info.bytes);
    default: break;
    }
    const Measurement* measurement = m_document->measurement(tensor);
    if (!measurement || column == Distribution)
        return {};
    const Statistics& found = measurement->statistics;
    const auto tally = [](std::int64_t count) {
        return count < 1000 ? wording::count(count) : wording::roughCount(static_cast<double>(count));
    };
    const auto number = [](double value) { return wording::compact(value, 3, numberCharacters); };
    const bool counted = measurement->unsupported.empty() && info.hasNumbers();
    if (!counted || (found.finite == 0 && (column < Nan || column == Outlier)))
        return "–";
    switch (column) {
    case Minimum: return number(toDouble(found.min));
    case Maximum: return number(toDouble(found.max));
    case Mean: return number(found.mean);
    case Deviation: return number(found.std);
    case Nan: return tally(found.nan);
    case Infinity: return tally(found.inf);
    case Zeros: return found.zeros == 0 ? "0" : wording::percent(found.zeros, info.elements);
    default: return QString::number(found.outlierScore(), 'f', found.outlierScore() < 100 ? 1 : 0);
    }
}

QVariant OverviewModel::colourOf(std::size_t tensor, Column column) const {
    const FindingKinds findings = m_document->findings(tensor);
    const auto marked = [&](FindingKind kind, const QColor& otherwise) {
        return findings.has(kind) ? theme().colourOf(severityOf(kind)) : otherwise;
    };
    switch (column) {
    case Type:
    case Dimensions:
    case Size: return theme().faint;
    case Minimum:
    case Maximum: return marked(FindingKind::Magnitude, theme().text);
    case Deviation: return marked(FindingKind::Scale, theme().text);
    case Nan: return marked(FindingKind::Nan, theme().faint);
    case Infinity: return marked(FindingKind::Infinity, theme().faint);
    case Zeros: return marked(FindingKind::Zeros, theme().faint);
    case Outlier: return marked(FindingKind::Outlier, theme().text);
    default: return theme().text;
    }
}

QVariant OverviewModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const std::size_t tensor = tensorAt(index.row());
    const auto column = static_cast<Column>(index.column());
    const FindingKinds findings = m_document->findings(tensor);
    switch (role) {
    case Qt::DisplayRole: return textOf(tensor, column);
    case Qt::ForegroundRole: return colourOf(tensor, column);
    case Qt::TextAlignmentRole: return alignmentOf(column);
    case Qt::DecorationRole:
        return column == Name && findings.worst() != Severity::None ? QVariant(iconOf(findings.worst())) : QVariant();
    case Qt::ToolTipRole:
        if (column == Name)
            return wording::toolTip((QStringList(textOf(tensor, Name)) + FindingText::remarks(findings)).join('\n'));
        return column < Size ? wording::toolTip(textOf(tensor, column)) : QVariant();
    default: return {};
    }
}

QVariant OverviewModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount)
        return {};
    static const std::array<std::pair<QString, QString>, ColumnCount> headings = {{
        {tr("Name"), tr("The key in the file")},
        {tr("Type"), tr("The type that its elements are stored in")},
        {tr("Shape"), tr("The length of each axis. Sorts by the number of elements.")},
        {tr("Size"), tr("The bytes that its elements take")},
        {tr("Values"), tr("A histogram from the minimum to the maximum, on a logarithmic scale")},
        {tr("Min"), tr("The lowest finite value")},
        {tr("Max"), tr("The highest finite value")},
        {tr("Mean"), tr("The mean of the finite values")},
        {tr("Std"), tr("The standard deviation of the finite values")},
        {tr("NaN"), tr("How many values are not a number")},
        {tr("Inf"), tr("How many values are infinite")},
        {tr("Zeros"), tr("The share of values that are exactly zero")},
        {tr("Outlier"), tr("The largest magnitude over the root mean square: about 5 for normal noise")},
    }};
    switch (role) {
    case Qt::DisplayRole: return headings[section].first;
    case Qt::ToolTipRole: return headings[section].second;
    case Qt::TextAlignmentRole: return alignmentOf(section);
    default: return {};
    }
}

} // namespace loupe
