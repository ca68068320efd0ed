#include "ui/anatomy/token_pane.h"

#include "ui/common/icons.h"
#include "ui/common/list_table.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QTableWidget>
#include <ranges>

namespace loupe {
namespace {

constexpr std::size_t mostListed = 1000;
constexpr std::size_t neighbourCount = 30;

} // namespace

TokenPane::TokenPane(Focus& focus)
    : m_focus(&focus), m_search(new QLineEdit), m_heading(faintLabel()), m_list(new QTableWidget(0, 3)) {
    setFixedWidth(38 * fontMetrics().averageCharWidth());
    m_search->setObjectName("tokenSearch");
    m_search->setPlaceholderText(tr("Find a token"));
    m_search->setClearButtonEnabled(true);
    m_search->addAction(icon("search", &Theme::faint), QLineEdit::LeadingPosition);
    describe(m_search, tr("Find a token"), tr("List the tokens that hold this text"));
    m_heading->setObjectName("tokenHeading");
    m_heading->setWordWrap(true);
    m_list->setObjectName("tokens");
    m_list->setAccessibleName(tr("Tokens"));
    styleAsList(*m_list);
    m_list->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_list->setHorizontalHeaderLabels({tr("Token"), tr("Row"), tr("Cosine")});
    m_list->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    for (const int column : {1, 2})
        m_list->setColumnWidth(column, fontMetrics().horizontalAdvance("0000000") + 4);
    auto* untrained = new QAction(tr("List those never trained"), this);
    untrained->setObjectName("untrainedTokens");
    untrained->setToolTip(tr("Rows that are next to zero, or that have drifted together with unused special tokens"));

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 4, 8, 4);
    layout->addWidget(m_search);
    layout->addWidget(m_heading);
    layout->addWidget(m_list, 1);
    layout->addWidget(linkButton(untrained));
    hide();

    const auto goTo = [this](const QModelIndex& index) {
        const std::int64_t row = index.siblingAtColumn(1).data().toLongLong();
        m_focus->reveal({row, m_focus->cursor().value_or(Index{0, 0}).back()});
    };
    connect(m_list, &QTableWidget::clicked, this, goTo);
    connect(m_list, &QTableWidget::activated, this, goTo);
    connect(m_search, &QLineEdit::textEdited, this, &TokenPane::search);
    connect(m_search, &QLineEdit::returnPressed, this, [this, goTo] {
        if (m_list->rowCount() > 0)
            goTo(m_list->model()->index(0, 0));
    });
    connect(untrained, &QAction::triggered, this, &TokenPane::showUntrained);
    connect(&focus, &Focus::vocabularyChanged, this, &TokenPane::followVocabulary);
    connect(&focus, &Focus::cursorChanged, this, &TokenPane::showNeighbours);
}

void TokenPane::followVocabulary() {
    await({});
    m_search->clear();
    setVisible(m_focus->vocabulary() != nullptr);
}

void TokenPane::showEvent(QShowEvent* /*event*/) {
    if (m_heading->text().isEmpty())
        showUntrained();
}

void TokenPane::await(const QString& heading) {
    m_listing = {};
    m_centre.reset();
    m_heading->setText(heading);
    m_list->setRowCount(0);
}

std::function<void(const Error&)> TokenPane::complaint() {
    return [this](const Error& error) { await(wording::plain(error.what())); };
}

void TokenPane::list(const std::vector<SimilarRow>& rows, bool withCosines) {
    m_list->setColumnHidden(2, !withCosines);
    m_list->setRowCount(static_cast<int>(std::min(rows.size(), mostListed)));
    for (int place = 0; const auto& [row, cosine] : rows | std::views::take(mostListed)) {
        const QStringList cells = {m_focus->tokenOf(row), QString::number(row), QString::number(cosine, 'f', 3)};
        for (int column = 0; column < cells.size(); ++column) {
            m_list->setItem(place, column, new QTableWidgetItem(cells[column]));
            m_list->item(place, column)
                ->setTextAlignment(Qt::AlignVCenter | (column > 0 ? Qt::AlignRight : Qt::AlignLeft));
        }
        ++place;
    }
}

void TokenPane::search() {
    if (m_search->text().isEmpty())
        return showUntrained();
    using Rows = std::vector<SimilarRow>;
    const auto work = [vocabulary = m_focus->vocabulary(), text = m_search->text().toStdString()](const Job&) {
        Rows rows;
        for (const std::int64_t row : vocabulary->search(text, vocabulary->tokens.size()))
            rows.push_back({row, 0});
        return rows;
    };
    const auto done = [this](const Rows& rows) {
        m_centre.reset();
        m_heading->setText(wording::plural(std::ssize(rows), tr("1 token holds that"), tr("%1 tokens hold that")));
        list(rows, false);
    };
    m_listing = m_focus->session().compute<Rows>(Priority::Visible, work, {done, complaint()});
}

void TokenPane::showNeighbours() {
    const std::optional<Index>& cursor = m_focus->cursor();
    if (!m_focus->vocabulary() || !cursor || m_centre == cursor->front())
        return;
    await(tr("Nearest to %1").arg(m_focus->tokenOf(cursor->front())));
    m_centre = cursor->front();
    m_listing =
        m_focus->session().ask(NeighboursQuery{m_focus->tensorId(), cursor->front(), neighbourCount},
                               {[this](const std::vector<SimilarRow>& rows) { list(rows, true); }, complaint()});
}

void TokenPane::showUntrained() {
    await(tr("Looking for tokens that were never trained…"));
    const auto done = [this](const std::vector<SimilarRow>& rows) {
        m_heading->setText(!rows.empty() ? wording::plural(std::ssize(rows), tr("1 token looks never trained"),
                                                           tr("%1 tokens look never trained"))
                                         : tr("No token looks untrained"));
        list(rows, false);
    };
    m_listing = m_focus->session().ask(UntrainedQuery{m_focus->tensorId(), m_focus->vocabulary()}, {done, complaint()});
}

} // namespace loupe
