#include "ui/overview/findings_list.h"

#include "ui/common/concern_text.h"
#include "ui/common/icons.h"
#include "ui/common/link_row.h"
#include "ui/common/wording.h"

#include <QGridLayout>

namespace loupe {

FindingsList::FindingsList() : m_grid(new QGridLayout(this)), m_scanRow(new LinkRow) {
    m_grid->setContentsMargins(0, 0, 0, 0);
    m_grid->setVerticalSpacing(0);
    m_grid->setColumnStretch(0, 1);
    m_scanRow->setParent(this);
    m_scanRow->setObjectName("scanFinding");
    m_scanRow->setToolTip(tr("The scan reads every value once, in the background"));
    connect(m_scanRow, &LinkRow::clicked, this, &FindingsList::resumeRequested);
    for (const Concern concern : allConcerns) {
        LinkRow* row = m_rows.emplace_back(new LinkRow);
        row->setParent(this);
        row->setObjectName("finding");
        row->setCheckable(true);
        row->setToolTip(wording::toolTip(ConcernText::explanation(concern)));
        connect(row, &LinkRow::clicked, this, [this, concern] { emit followed(concern); });
    }
}

void FindingsList::presentScan(const Document& document, bool anyFault) {
    const std::int64_t total = std::ssize(document.listing().tensors);
    const QString progress =
        tr("%1 of %2 tensors read").arg(wording::count(document.measuredCount()), wording::count(total));
    m_scanRow->setEnabled(document.scanState() == Document::ScanState::Stopped);
    if (document.scanState() == Document::ScanState::Running)
        m_scanRow->setContents(icon("search", &Theme::faint), tr("Scanning…"), progress);
    else if (document.scanState() == Document::ScanState::Stopped)
        m_scanRow->setContents(iconOf(Severity::Warning), tr("Resume the scan"), progress);
    else if (total == 0)
        m_scanRow->setContents(
            iconOf(Severity::Note),
            document.isFile() ? tr("The file holds no tensors") : tr("No variable holds a tensor yet"),
            document.isFile() ? QString() : tr("try a = np.arange(12).reshape(3, 4) in the console"));
    else if (!anyFault)
        m_scanRow->setContents(iconOf(Severity::None), tr("No NaN and no infinities"), tr("every value was read"));
}

void FindingsList::present(const Document& document, std::optional<Concern> chosen) {
    const Listing& listing = document.listing();
    std::vector<LinkRow*> shown;
    bool anyFault = false;
    for (const Concern concern : allConcerns) {
        const std::vector<std::uint32_t>& tensors = document.tensorsWith(concern);
        if (concern == Concern::UnusedBytes ? listing.unusedBytes == 0 : tensors.empty())
            continue;
        QStringList names;
        for (const std::uint32_t tensor : std::span(tensors).first(std::min<std::size_t>(tensors.size(), 2)))
            names << wording::plain(listing.tensors[tensor].name);
        if (tensors.size() > 2)
            names = {tr("%1 and others").arg(names.first())};
        LinkRow* row = shown.emplace_back(m_rows[static_cast<std::size_t>(concern)]);
        row->setContents(iconOf(severityOf(concern)),
                         ConcernText::headline(concern, std::ssize(tensors), listing.unusedBytes),
                         names.isEmpty() ? tr("between or after the tensors") : names.join(", "));
        row->setEnabled(!tensors.empty());
        row->setChecked(chosen == concern);
        anyFault = anyFault || severityOf(concern) == Severity::Fault;
    }
    presentScan(document, anyFault);
    if (document.scanState() != Document::ScanState::Done)
        shown.push_back(m_scanRow);
    else if (!anyFault)
        shown.insert(shown.begin(), m_scanRow);
    if (shown == m_shown)
        return;

    // A short list reads best in one column; a long one must leave room for the table.
    const int count = static_cast<int>(shown.size());
    const int rows = count <= 4 ? count : (count + 1) / 2;
    m_grid->setColumnStretch(1, rows < count ? 1 : 0);
    for (LinkRow* row : findChildren<LinkRow*>()) {
        m_grid->removeWidget(row);
        const auto place = static_cast<int>(std::ranges::find(shown, row) - shown.begin());
        if (place < count)
            m_grid->addWidget(row, place % rows, place / rows);
        row->setVisible(place < count);
    }
    m_shown = std::move(shown);
}

} // namespace loupe
