#include "ui/tree/tree_panel.h"

#include "ui/common/icons.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QTreeView>

namespace loupe {
namespace {

constexpr int rowsOnScreen = 30;
constexpr int mostFilesUnfolded = 2;

/// The name on the left; on the right a mark for trouble, and the shape or size if there is room.
class TreeDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return {0, option.fontMetrics.height() + 8};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        constexpr int side = 14;
        constexpr int gap = 5;
        painter->save();
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, theme().selection);
        QRect room = option.rect.adjusted(2, 0, -gap, 0);
        const int iconTop = room.center().y() + 1 - side / 2;

        if (const auto severity = static_cast<Severity>(index.data(TreeModel::SeverityRole).toInt());
            severity >= Severity::Warning)
            iconOf(severity).paint(painter, {room.right() - side, iconTop, side, side});
        room.setRight(room.right() - side - gap);
        if (const QVariant storage = index.data(TreeModel::SharedStorageRole); storage.isValid()) {
            storageIcon(storage.toLongLong()).paint(painter, {room.left(), iconTop, side, side});
            room.setLeft(room.left() + side + gap);
        }

        QFont font = option.font;
        font.setWeight(index.parent().isValid() ? QFont::Normal : QFont::DemiBold);
        const QFontMetrics metrics(font);
        const QString name = metrics.elidedText(
            index.data().toString(), index.parent().isValid() ? Qt::ElideMiddle : Qt::ElideRight, room.width());
        painter->setFont(font);
        painter->setPen(theme().text);
        painter->drawText(room, Qt::AlignVCenter, name);

        font.setWeight(QFont::Normal);
        font.setPointSizeF(font.pointSizeF() * 0.88);
        painter->setFont(font);
        const QString detail = index.data(TreeModel::DetailRole).toString();
        if (metrics.horizontalAdvance(name) + gap + painter->fontMetrics().horizontalAdvance(detail) <= room.width()) {
            painter->setPen(theme().faint);
            painter->drawText(room, Qt::AlignVCenter | Qt::AlignRight, detail);
        }
        painter->restore();
    }
};

} // namespace

TreePanel::TreePanel(DocumentList& documents, Focus& focus)
    : m_focus(&focus), m_model(documents), m_filter(new QLineEdit), m_matches(faintLabel()), m_tree(new QTreeView) {
    m_filter->setObjectName("filter");
    m_filter->setPlaceholderText(tr("Filter"));
    m_filter->setClearButtonEnabled(true);
    m_filter->addAction(icon("search", &Theme::faint), QLineEdit::LeadingPosition);
    describe(m_filter, tr("Filter tensors"), tr("Show the tensors whose names hold every word; * stands for anything"));
    m_matches->hide();

    m_tree->setObjectName("tree");
    m_tree->setAccessibleName(tr("Tensors"));
    m_tree->setModel(&m_model);
    m_tree->setItemDelegate(new TreeDelegate(m_tree));
    m_tree->setHeaderHidden(true);
    m_tree->setUniformRowHeights(true);
    m_tree->setIndentation(13);
    m_tree->setExpandsOnDoubleClick(false);
    setFocusProxy(m_tree);

    auto* top = new QVBoxLayout;
    top->setContentsMargins(8, 0, 8, 0);
    top->addWidget(m_filter);
    top->addWidget(m_matches);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addLayout(top);
    layout->addWidget(m_tree);

    connect(m_filter, &QLineEdit::textChanged, &m_model, &TreeModel::setFilter);
    connect(m_filter, &QLineEdit::returnPressed, m_tree, qOverload<>(&QWidget::setFocus));
    connect(&m_model, &TreeModel::modelReset, this, &TreePanel::showFiltered);
    connect(&m_model, &TreeModel::marksChanged, m_tree->viewport(), qOverload<>(&QWidget::update));
    connect(&m_model, &TreeModel::rowsInserted, this, [this](const QModelIndex&, int row) {
        if (m_model.rowCount() <= mostFilesUnfolded || !m_model.documentAt(m_model.index(row, 0))->key().isStored() ||
            !m_filter->text().isEmpty())
            unfold(m_model.index(row, 0), rowsOnScreen);
        else if (m_model.rowCount() == mostFilesUnfolded + 1)
            m_tree->collapseAll();
        followFocus();
    });
    connect(m_filter, &QLineEdit::textChanged, this, &TreePanel::filterChanged);
    m_tree->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(m_tree, &QWidget::customContextMenuRequested, this, [this](QPoint pixel) {
        if (const QModelIndex index = m_tree->indexAt(pixel);
            index.isValid() && (m_model.tensorAt(index) || !index.parent().isValid())) {
            m_focus->select(m_model.documentAt(index), m_model.tensorAt(index));
            emit menuRequested(m_tree->viewport()->mapToGlobal(pixel));
        }
    });
    connect(m_tree->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& chosen) {
                if (!m_following && !chosen.isEmpty())
                    pick(chosen.first().topLeft());
            });
    connect(m_tree, &QTreeView::activated, this, &TreePanel::pick);
    connect(m_tree, &QTreeView::clicked, this, [this](const QModelIndex& index) {
        pick(index);
        if (index.parent().isValid())
            m_tree->setExpanded(index, !m_tree->isExpanded(index));
    });
    connect(&focus, &Focus::tensorChanged, this, &TreePanel::followFocus);
}

void TreePanel::startFiltering() {
    m_filter->setFocus();
    m_filter->selectAll();
}

void TreePanel::pick(const QModelIndex& index) {
    const std::optional<std::size_t> tensor = m_model.tensorAt(index);
    if (!index.isValid() || (!tensor && index.parent().isValid()))
        return; // A group only unfolds.
    m_focus->select(m_model.documentAt(index), tensor);
    emit picked();
}

void TreePanel::followFocus() {
    const QScopedValueRollback following(m_following, true);
    const QModelIndex index = m_model.indexOf(m_focus->document(), m_focus->tensor());
    m_tree->setCurrentIndex(index);
    m_tree->scrollTo(index);
}

/// Unfolds level by level, for as long as all of a level fits in that many rows. The first level always unfolds.
void TreePanel::unfold(const QModelIndex& index, int rowsLeft) {
    for (QModelIndexList level = {index}; !level.isEmpty();) {
        QModelIndexList next;
        for (const QModelIndex& group : level)
            for (int row = 0; row < m_model.rowCount(group) && next.size() <= rowsLeft; ++row)
                next << m_model.index(row, 0, group);
        rowsLeft -= static_cast<int>(next.size());
        if (rowsLeft < 0 && level.first() != index)
            return;
        for (const QModelIndex& group : level)
            m_tree->expand(group);
        level = next;
    }
}

void TreePanel::showFiltered() {
    const bool filtering = !m_filter->text().trimmed().isEmpty();
    const std::int64_t count = m_model.tensorCount();
    m_matches->setVisible(filtering);
    m_matches->setText(count == 0 ? tr("No tensor matches")
                                  : wording::plural(count, tr("1 tensor matches"), tr("%1 tensors match")));
    for (int row = 0; row < m_model.rowCount() && (filtering || m_model.rowCount() <= mostFilesUnfolded); ++row)
        unfold(m_model.index(row, 0), filtering ? 20 * rowsOnScreen : rowsOnScreen);
    followFocus();
}

} // namespace loupe
