#include "ui/storage/playground.h"

#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <QAction>
#include <QDoubleSpinBox>
#include <QGridLayout>
#include <QLabel>

#include <numeric>

namespace loupe {
namespace {

/// A double holds every whole number that a storage can have, where QSpinBox stops at 2^31.
void offer(QWidget* control, std::int64_t value, std::int64_t low, std::int64_t high) {
    auto* box = static_cast<QDoubleSpinBox*>(control);
    const QSignalBlocker quiet(box);
    box->setRange(static_cast<double>(low), static_cast<double>(high));
    box->setValue(static_cast<double>(value));
    box->setToolTip(
        Playground::tr("%1: from %2 to %3 stays inside the storage").arg(box->accessibleName()).arg(low).arg(high));
}

} // namespace

Playground::Playground(ConsoleState& console)
    : m_console(&console), m_title(new ElidedLabel),
      m_offset(addControl("offset", tr("Offset"), [this]() -> auto& { return m_layout.offset; })),
      m_add(new QAction(tr("Add an axis"), this)), m_remove(new QAction(tr("Drop one"), this)),
      m_keep(new QAction(tr("Keep it as a variable"), this)) {
    setObjectName("playground");
    makeHeading(m_title, 1);
    m_add->setObjectName("addAxis");
    m_remove->setObjectName("dropAxis");
    m_keep->setObjectName("keepView");
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(12, 8, 12, 8);
    grid->setVerticalSpacing(4);
    grid->setColumnStretch(1, 1);
    grid->setColumnStretch(2, 1);
    grid->addWidget(m_title, 0, 0, 1, 3);
    grid->addWidget(faintLabel(tr("Length")), 1, 1);
    grid->addWidget(faintLabel(tr("Stride")), 1, 2);
    for (int axis = 0; axis < mostAxes; ++axis) {
        m_rows.at(axis) = {faintLabel(tr("Axis %1").arg(axis)),
                           addControl(QString("length%1").arg(axis), tr("Length of axis %1").arg(axis),
                                      [this, axis]() -> auto& { return m_layout.shape.at(axis); }),
                           addControl(QString("stride%1").arg(axis), tr("Stride of axis %1").arg(axis),
                                      [this, axis]() -> auto& { return m_layout.strides.at(axis); })};
        for (int column = 0; QWidget * part : m_rows.at(axis))
            grid->addWidget(part, 2 + axis, column++);
    }
    grid->addWidget(faintLabel(tr("Offset")), 2 + mostAxes, 0);
    grid->addWidget(m_offset, 2 + mostAxes, 1, 1, 2);
    auto* axes = new QHBoxLayout;
    axes->addWidget(linkButton(m_add));
    axes->addStretch();
    axes->addWidget(linkButton(m_remove));
    grid->addLayout(axes, 3 + mostAxes, 0, 1, 3);
    grid->addWidget(linkButton(m_keep), 4 + mostAxes, 0, 1, 3, Qt::AlignLeft);
    grid->addWidget(faintLabel(tr("All count in elements.")), 5 + mostAxes, 0, 1, 3);
    grid->setRowStretch(6 + mostAxes, 1);

    connect(m_add, &QAction::triggered, this, [this] { setRank(m_layout.rank() + 1); });
    connect(m_remove, &QAction::triggered, this, [this] { setRank(m_layout.rank() - 1); });
    connect(m_keep, &QAction::triggered, this, &Playground::keep);
    present();
}

QDoubleSpinBox* Playground::addControl(const QString& name, const QString& title,
                                       std::function<std::int64_t&()> value) {
    auto* box = new QDoubleSpinBox;
    box->setObjectName(name);
    box->setAccessibleName(title);
    box->setDecimals(0);
    box->setKeyboardTracking(false);
    box->setCorrectionMode(QAbstractSpinBox::CorrectToNearestValue);
    box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed); // Its hint would follow its range.

    connect(box, &QDoubleSpinBox::valueChanged, this, [this, target = std::move(value)](double number) {
        target() = std::llround(number);
        present();
        emit changed();
    });
    return box;
}

void Playground::follow(const Diagram& diagram) {
    for (const Diagram::Card& card : diagram.cards) {
        const auto grid = std::ranges::find(card.grids, diagram.written, &Diagram::Grid::name);
        if (grid == card.grids.end() || grid->view.placement.itemSize == 0)
            continue;
        const auto& [layout, size] = grid->view.placement;
        const Subject subject{diagram.listing->key, grid->name.toStdString(), card.buffer.bytes / size, size,
                              grid->kind};
        if (std::exchange(m_subject, subject) == subject)
            return;
        m_layout = {layout.shape, layout.strides, layout.offset / size};
        bool fits = layout.rank() >= 1 && layout.rank() <= mostAxes && layout.count() > 0 && layout.offset % size == 0;
        for (std::int64_t& stride : m_layout.strides)
            fits = std::exchange(stride, stride / size) % size == 0 && fits;
        if (!fits)
            m_layout = Layout::rowMajor({subject.elements}, 1);
        return present();
    }
    m_subject = {};
    present();
}

std::optional<Layout> Playground::trial() const {
    if (m_subject.elements == 0)
        return std::nullopt;
    Layout layout = m_layout;
    layout.offset *= m_subject.itemSize;
    for (std::int64_t& stride : layout.strides)
        stride *= m_subject.itemSize;
    return layout;
}

void Playground::setRank(int rank) {
    m_layout.shape.resize(rank, 1);
    m_layout.strides.resize(rank, 1);
    present();
    emit changed();
}

void Playground::present() {
    using enum TensorInfo::Kind;
    constexpr std::int64_t mostElements = std::int64_t{1} << 48; // Only zero strides can come near it.
    const bool hasSubject = m_subject.elements > 0;
    const bool isNumpy = m_subject.kind == NumPy || m_subject.kind == ReadOnlyNumPy;
    const int rank = hasSubject ? m_layout.rank() : 0;
    m_title->setText(hasSubject ? tr("A new view of %1").arg(wording::plain(m_subject.name))
                                : tr("Select a tensor first"));
    m_offset->setEnabled(hasSubject);
    m_add->setEnabled(hasSubject && rank < mostAxes);
    m_remove->setEnabled(rank > 1);
    m_keep->setEnabled(hasSubject && (isNumpy || m_subject.kind == Torch));
    for (int axis = 0; axis < mostAxes; ++axis)
        for (QWidget* part : m_rows.at(axis))
            part->setVisible(axis < rank);
    if (!hasSubject)
        return;

    // How many elements lie before and after the view, without one axis or with all.
    const auto roomAround = [&](const Layout& layout) {
        return std::pair(layout.extent(1).begin, m_subject.elements - layout.extent(1).end);
    };
    for (int axis = 0; axis < rank; ++axis) {
        const Layout rest = m_layout.selected(axis, 0);
        const auto [before, after] = roomAround(rest);
        const std::int64_t length = m_layout.shape[axis];
        const std::int64_t stride = m_layout.strides[axis];
        const std::int64_t longest = stride == 0 ? mostElements : 1 + (stride > 0 ? after : before) / std::abs(stride);
        offer(m_rows.at(axis)[1], length, 1, std::max(length, std::min(longest, mostElements / rest.count())));
        const std::int64_t lowest = length > 1 ? -before / (length - 1) : -m_subject.elements;
        const std::int64_t highest = length > 1 ? after / (length - 1) : m_subject.elements;
        offer(m_rows.at(axis)[2], stride, std::min(stride, isNumpy ? lowest : 0), std::max(stride, highest));
    }
    const auto [before, after] = roomAround(m_layout);
    offer(m_offset, m_layout.offset, m_layout.offset - before, m_layout.offset + after);
}

void Playground::keep() {
    const std::string after = QString(", %1, %2, %3)")
                                  .arg(wording::index(m_layout.shape), wording::index(m_layout.strides))
                                  .arg(m_layout.offset)
                                  .toStdString();
    m_console->perform(command::RunOn{m_subject.collection, m_subject.name, "loupe.as_strided(", after, "view"}, this,
                       [this](const ConsoleState::Outcome& outcome) {
                           if (!outcome.cause.isEmpty())
                               emit refused(outcome.cause);
                       });
}

} // namespace loupe
