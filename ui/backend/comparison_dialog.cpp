#include "ui/backend/comparison_dialog.h"

#include "engine/graph/card.h"
#include "engine/history/backend_comparison.h"
#include "ui/common/list_table.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QTableWidget>

#include <cmath>

namespace loupe {
namespace {

enum Column : std::uint8_t { Number, Op, Code, Lengths, LargestError, OnCpu, OnDevice, Remark };

constexpr double worrying = 1e-3;

/// It sorts by a number, and not by its text.
class NumberItem final : public QTableWidgetItem {
public:
    NumberItem(const QString& text, double number) : QTableWidgetItem(text), m_number(number) {
        setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
    }

    bool operator<(const QTableWidgetItem& other) const override {
        return m_number < static_cast<const NumberItem&>(other).m_number;
    }

private:
    double m_number;
};

QString duration(double seconds) {
    return QString::fromStdString(graph::durationText(seconds));
}

QString errorText(const std::optional<double>& error) {
    return !error               ? ComparisonDialog::tr("too large to keep")
           : std::isinf(*error) ? ComparisonDialog::tr("differs")
                                : wording::rounded(*error, 2);
}

} // namespace

ComparisonDialog::ComparisonDialog(ConsoleState& console, QWidget* parent)
    : QDialog(parent), m_summary(plainLabel(tr("Running the statements so far on the CPU, and then through Vulkan…"))),
      m_method(faintLabel()), m_table(new QTableWidget(0, Remark + 1)) {
    setObjectName("backendComparison");
    setWindowTitle(tr("Compare Back Ends"));
    setAttribute(Qt::WA_DeleteOnClose);
    m_summary->setObjectName("comparisonSummary");
    m_table->setObjectName("comparisonTable");
    m_table->setAccessibleName(tr("Error and time of each op"));
    m_table->setHorizontalHeaderLabels(
        {{}, tr("Op"), tr("Code"), tr("Shape"), tr("Error"), tr("CPU"), tr("Vulkan"), {}});
    styleAsList(*m_table);
    m_table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_table->horizontalHeader()->setStretchLastSection(true);
    for (int column = Number; column <= Remark; ++column)
        m_table->horizontalHeaderItem(column)->setTextAlignment(
            Qt::AlignVCenter |
            (column == Number || (column >= LargestError && column <= OnDevice) ? Qt::AlignRight : Qt::AlignLeft));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(m_summary);
    layout->addWidget(m_table, 1);
    layout->addWidget(m_method);
    layout->addWidget(buttons);
    for (QLabel* label : {m_summary, m_method})
        label->setWordWrap(true);
    resize(parent->width() * 3 / 4, parent->height() * 3 / 5);

    const auto run = console.perform(command::CompareBackends{}, this, [this](const ConsoleState::Outcome& outcome) {
        setStyled(m_summary, "fault", !outcome.comparison);
        outcome.comparison ? present(*outcome.comparison)
                           : m_summary->setText(tr("The back ends cannot be compared: %1").arg(outcome.cause));
    });
    connect(this, &QDialog::finished, this, [run] { run->job().cancel(); });
}

void ComparisonDialog::present(const BackendComparison& comparison) {
    if (comparison.ops.empty())
        return m_summary->setText(
            tr("No statement has run a kernel yet. Run some code in the console, and then compare."));
    double onCpu = 0;
    double onDevice = 0;
    m_table->setRowCount(static_cast<int>(comparison.ops.size()));
    for (int row = 0; const BackendComparison::Op& op : comparison.ops) {
        QStringList remarks = {op.runs > 1 ? tr("%1 runs").arg(wording::count(op.runs)) : QString(),
                               op.fallback.empty() ? QString()
                                                   : tr("on the CPU: %1").arg(wording::plain(translated(op.fallback)))};
        remarks.removeAll(QString());
        m_table->setItem(row, Number, new NumberItem(wording::count(row + 1), row));
        m_table->setItem(row, Op, new QTableWidgetItem(wording::plain(op.name)));
        m_table->setItem(row, Code, new QTableWidgetItem(wording::plain(op.source)));
        m_table->setItem(row, Lengths, new QTableWidgetItem(wording::plain(op.shape)));
        m_table->setItem(row, LargestError, new NumberItem(errorText(op.error), op.error.value_or(-1)));
        m_table->setItem(row, OnCpu, new NumberItem(duration(op.cpuSeconds), op.cpuSeconds));
        m_table->setItem(row, OnDevice, new NumberItem(duration(op.deviceSeconds), op.deviceSeconds));
        m_table->setItem(row, Remark, new QTableWidgetItem("   " + remarks.join("; ")));
        if (op.error > worrying)
            m_table->item(row, LargestError)->setForeground(theme().fault);
        onCpu += op.cpuSeconds;
        onDevice += op.deviceSeconds;
        ++row;
    }
    m_table->sortByColumn(Number, Qt::AscendingOrder);
    m_table->setSortingEnabled(true);
    m_table->resizeColumnsToContents();
    for (int column = Op; column < Remark; ++column)
        m_table->setColumnWidth(column, m_table->columnWidth(column) + 2 * fontMetrics().averageCharWidth());
    m_table->setColumnWidth(Code, std::min(m_table->columnWidth(Code), width() / 3));

    const auto worst = std::ranges::max_element(comparison.ops, {}, &BackendComparison::Op::error);
    QStringList sentences = {
        tr("The kernels took %1 on the CPU, and %2 on %3.")
            .arg(duration(onCpu), duration(onDevice), wording::plain(comparison.device)),
        worst->error > 0
            ? tr("The largest error is that of %1: %2.").arg(wording::plain(worst->name), errorText(worst->error))
            : tr("No result differs.")};
    if (comparison.isSoftware)
        sentences << tr("That device is software, so its times say nothing of a GPU.");
    if (comparison.diverged)
        sentences << tr("The script took another way through Vulkan, so its later ops are left out.");
    m_summary->setText(sentences.join(' '));
    m_method->setText(
        tr("An error is the largest difference, over the largest magnitude on the CPU, and includes those of the ops "
           "before it. Times leave out transfers and the making of pipelines."));
}

} // namespace loupe
