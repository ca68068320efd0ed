#include "ui/anatomy/profile_pane.h"

#include "ui/anatomy/series_plot.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <ranges>

namespace loupe {
namespace {

QString listOfDead(const std::vector<std::int64_t>& dead, const QString& one, const QString& many) {
    constexpr std::size_t mostShown = 6;
    QStringList places;
    for (const std::int64_t place : dead | std::views::take(mostShown))
        places << QString::number(place);
    return wording::plural(std::ssize(dead), one, many) + ": " + places.join(", ") +
           (dead.size() > mostShown ? ", …" : "");
}

} // namespace

ProfilePane::ProfilePane(Focus& focus)
    : m_focus(&focus), m_dead(new ElidedLabel(Qt::ElideRight)), m_rank(new ElidedLabel(Qt::ElideRight)),
      m_rows(new SeriesPlot("rowNorms", tr("Norms of rows"))),
      m_columns(new SeriesPlot("columnNorms", tr("Norms of columns"))),
      m_heads(new SeriesPlot("headNorms", tr("Norms of heads"))),
      m_spectrum(new SeriesPlot("spectrum", tr("Singular values"))) {
    setObjectName("footer");
    m_dead->setObjectName("deadRows");
    m_dead->setToolTip(tr("A dead row or column has at most a thousandth of the median norm"));
    m_rank->setObjectName("effectiveRank");
    m_rank->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_rank->setToolTip(tr("(Σσ²)² / Σσ⁴, which is k for k equal singular values"));
    auto* plots = new QHBoxLayout;
    for (SeriesPlot* plot : {m_rows, m_columns, m_heads, m_spectrum}) {
        plots->addWidget(plot, 1);
        connect(plot, &SeriesPlot::pointed, this, &ProfilePane::readOut);
    }
    auto* words = new QHBoxLayout;
    words->setContentsMargins(10, 0, 6, 0);
    words->addWidget(m_dead, 2);
    words->addWidget(m_rank, 3);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 4, 4, 6);
    layout->setSpacing(0);
    layout->addLayout(plots);
    layout->addLayout(words);

    connect(m_rows, &SeriesPlot::picked, this, [this](std::int64_t row) { reveal(0, row); });
    connect(m_columns, &SeriesPlot::picked, this, [this](std::int64_t column) { reveal(1, column); });
    connect(m_heads, &SeriesPlot::picked, this, [this](std::int64_t head) {
        if (m_cut)
            reveal(m_cut->axis, head * m_cut->length);
    });
    connect(&focus, &Focus::tensorChanged, this, &ProfilePane::restart);
}

void ProfilePane::reveal(int axis, std::int64_t position) {
    Index index = m_focus->cursor().value_or(Index{0, 0});
    index[axis] = position;
    m_focus->reveal(index);
}

void ProfilePane::showEvent(QShowEvent* /*event*/) {
    restart();
}

void ProfilePane::hideEvent(QHideEvent* /*event*/) {
    m_measuring = {};
    m_decomposing = {};
}

void ProfilePane::restart() {
    m_measuring = {};
    m_decomposing = {};
    if (!isVisible() || !m_focus->info())
        return;
    for (SeriesPlot* plot : {m_rows, m_columns, m_heads, m_spectrum})
        plot->present({});
    m_dead->setText("…");
    m_rank->setText(tr("Finding the singular values…"));
    m_measuring = m_focus->session().ask(
        NormsQuery{m_focus->tensorId()},
        {[this](Norms norms) { showNorms(std::move(norms)); },
         [this](const Error& error) { m_dead->setText(tr("No norms: %1").arg(wording::plain(error.what()))); }});
    m_decomposing =
        m_focus->session().ask(SpectrumQuery{m_focus->tensorId()},
                               {[this](Spectrum spectrum) { showSpectrum(std::move(spectrum)); },
                                [this](const Error& error) {
                                    m_rank->setText(tr("No singular values: %1").arg(wording::plain(error.what())));
                                }});
}

void ProfilePane::showNorms(Norms norms) {
    m_cut = norms.cut;
    m_heads->setVisible(m_cut.has_value());
    m_rows->present(std::move(norms.rows));
    m_columns->present(std::move(norms.columns));
    m_heads->present(std::move(norms.heads));
    QStringList dead;
    if (!norms.deadRows.empty())
        dead << listOfDead(norms.deadRows, tr("1 dead row"), tr("%1 dead rows"));
    if (!norms.deadColumns.empty())
        dead << listOfDead(norms.deadColumns, tr("1 dead column"), tr("%1 dead columns"));
    m_dead->setText(dead.isEmpty() ? tr("No dead rows or columns") : dead.join("  ·  "));
}

void ProfilePane::showSpectrum(Spectrum spectrum) {
    const std::int64_t most = std::ranges::min(m_focus->info()->shape.value_or(loupe::Shape{0}));
    QString rank =
        (spectrum.isEstimate ? tr("Effective rank about %1 of %2") : tr("Effective rank %1 of %2"))
            .arg(wording::rounded(spectrum.effectiveRank, spectrum.effectiveRank < 1000 ? 3 : 5), wording::count(most));
    if (spectrum.holdingNineTenths > 0)
        rank += "  ·  " + tr("the first %1 hold 90 % of Σσ²").arg(wording::count(spectrum.holdingNineTenths));
    m_rank->setText(rank);
    const QString title = spectrum.isEstimate ? tr("Singular values, estimated") : QString();
    m_spectrum->present(std::move(spectrum.values), title);
}

} // namespace loupe
