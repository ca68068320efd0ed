#include "ui/overview/overview_panel.h"

#include "ui/common/icons.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"
#include "ui/overview/findings_list.h"
#include "ui/overview/overview_map.h"
#include "ui/overview/overview_table.h"
#include "ui/overview/property_table.h"

#include <QAction>
#include <QBoxLayout>
#include <QDir>
#include <QTabWidget>

namespace loupe {
namespace {

enum Section : std::uint8_t { TensorsSection, MapSection, MetadataSection, OtherValuesSection };

} // namespace

OverviewPanel::OverviewPanel(Focus& focus, QAction* saveCompactCopy, QWidget* adapterLinks)
    : m_focus(&focus), m_model(focus.session()), m_title(new ElidedLabel), m_summary(new ElidedLabel(Qt::ElideRight)),
      m_findings(new FindingsList), m_sections(new QTabWidget), m_table(new OverviewTable(m_model)),
      m_map(new OverviewMap(focus)), m_metadata(new PropertyTable), m_otherValues(new PropertyTable) {
    setStyled(this, "sheet");
    makeHeading(m_title, 1.35);
    setStyled(m_summary, "faint");
    m_table->setObjectName("overviewTable");
    m_table->setAccessibleName(tr("Tensors and their statistics"));
    m_metadata->setObjectName("metadata");
    m_metadata->setAccessibleName(tr("Metadata"));
    m_otherValues->setObjectName("otherValues");
    m_otherValues->setAccessibleName(tr("Values that are not tensors"));

    auto* showAll = new QAction(icon("close"), tr("Show all tensors"), this);
    showAll->setObjectName("showAll");
    connect(showAll, &QAction::triggered, this, [this] { narrowTo(std::nullopt); });
    m_showAll = flatButton(showAll, Qt::ToolButtonTextBesideIcon);
    m_sections->setObjectName("sections");
    m_sections->setCornerWidget(m_showAll);
    for (QWidget* section : std::initializer_list<QWidget*>{m_table, m_map, m_metadata, m_otherValues})
        m_sections->addTab(section, {});
    m_sections->setTabText(MapSection, tr("Map"));
    m_sections->setTabVisible(MapSection, false);

    auto* showStorage = new QAction(tr("See what is shared and what is unused"), this);
    showStorage->setObjectName("showStorage");
    connect(showStorage, &QAction::triggered, this, &OverviewPanel::storageRequested);
    m_showStorage = linkButton(showStorage);
    m_compact = linkButton(saveCompactCopy);
    auto* titleRow = new QHBoxLayout;
    titleRow->setSpacing(16);
    titleRow->addWidget(m_title, 1);
    titleRow->addWidget(m_showStorage);
    titleRow->addWidget(m_compact);
    auto* heading = new QVBoxLayout;
    heading->setContentsMargins(6, 0, 6, 6);
    heading->setSpacing(3);
    heading->addLayout(titleRow);
    heading->addWidget(m_summary);
    heading->addWidget(adapterLinks);
    auto* top = new QVBoxLayout;
    top->setContentsMargins(8, 12, 8, 0);
    top->addLayout(heading);
    top->addWidget(m_findings);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addLayout(top);
    layout->addWidget(m_sections, 1);

    connect(m_findings, &FindingsList::followed, this, &OverviewPanel::follow);
    connect(m_findings, &FindingsList::resumeRequested, this, [this] { m_focus->document()->startScan(); });
    connect(m_findings, &FindingsList::neighboursRequested, this, [this] {
        for (const std::string& path : m_focus->document()->listing().neighbours)
            emit fileRequested(QString::fromStdString(path));
    });
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& rows) {
                if (!rows.isEmpty())
                    m_focus->select(m_focus->document(), m_model.tensorAt(rows.first().top()));
            });
    connect(m_table, &OverviewTable::activated, this, [this] { openTensorAt(m_model.only()); });
    m_table->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(m_table, &QWidget::customContextMenuRequested, this,
            [this](QPoint pixel) { emit menuRequested(m_table->viewport()->mapToGlobal(pixel)); });
    connect(m_map, &ModelMap::arranged, this, [this] { m_sections->setTabVisible(MapSection, m_map->hasLayers()); });
    connect(m_map, &ModelMap::picked, this, [this](std::uint32_t tensor) {
        m_focus->select(m_focus->document(), tensor);
        emit tensorOpened();
    });
    connect(&m_model, &OverviewModel::modelReset, this, [this] {
        m_table->fitColumns();
        followFocus();
    });
    connect(&focus, &Focus::documentChanged, this, &OverviewPanel::showDocument);
    connect(&focus, &Focus::tensorChanged, this, &OverviewPanel::followFocus);
}

void OverviewPanel::showDocument() {
    static const Listing nothing;
    Document* document = m_focus->document();
    const Listing& listing = document ? document->listing() : nothing;
    m_documentConnections = std::make_unique<QObject>();
    m_model.setDocument(document);
    m_metadata->setProperties(listing.metadata, listing.otherValues.empty() ? listing.omittedProperties : 0);
    m_otherValues->setProperties(listing.otherValues, listing.otherValues.empty() ? 0 : listing.omittedProperties);
    if (!document)
        return;

    QStringList facts = {wording::plain(listing.format),
                         wording::plural(std::ssize(listing.tensors), tr("1 tensor"), tr("%1 tensors")),
                         tr("%1 values").arg(wording::roughCount(listing.elements)), wording::bytes(listing.bytes)};
    facts.removeAll(QString());
    if (listing.shards > 0)
        facts << wording::plural(listing.shards, tr("1 shard"), tr("%1 shards"));
    QStringList types;
    for (const Listing::TypeTotal& type :
         std::span(listing.types).first(std::min<std::size_t>(listing.types.size(), 4)))
        types << wording::plain(type.dtype) + (listing.types.size() > 1 ? ' ' + wording::bytes(type.bytes) : QString());
    if (!types.isEmpty())
        facts << types.join(", ") + (std::ssize(listing.types) > types.size() ? ", …" : "");
    m_compact->setVisible(document->key().isStored() && listing.unusedBytes > 0);
    m_showStorage->setVisible(
        std::ranges::any_of(std::array{FindingKind::UnusedBytes, FindingKind::Tied, FindingKind::Overlap},
                            [&](FindingKind kind) { return !document->tensorsWith(kind).empty(); }));
    m_title->setText(document->title());
    m_title->setToolTip(wording::toolTip(QDir::toNativeSeparators(document->address())));
    m_summary->setText(facts.join("  ·  "));
    m_sections->setTabText(MetadataSection, tr("Metadata (%1)").arg(wording::count(std::ssize(listing.metadata))));
    m_sections->setTabText(OtherValuesSection,
                           tr("Other values (%1)").arg(wording::count(std::ssize(listing.otherValues))));
    m_sections->setTabVisible(MetadataSection, !listing.metadata.empty());
    m_sections->setTabVisible(OtherValuesSection, !listing.otherValues.empty());
    m_sections->setCurrentIndex(listing.tensors.empty() && !listing.otherValues.empty() ? OtherValuesSection
                                                                                        : TensorsSection);

    connect(document, &Document::measured, m_documentConnections.get(), [this] { showFindings(); });
    connect(document, &Document::scanStateChanged, m_documentConnections.get(), [this] { showFindings(); });
    showFindings();
}

void OverviewPanel::showFindings() {
    const Document& document = *m_focus->document();
    const std::optional<FindingKind> only = m_model.only();
    const QString all = wording::count(std::ssize(document.listing().tensors));
    m_sections->setTabText(
        TensorsSection, only
                            ? tr("Tensors (%1 of %2)").arg(wording::count(std::ssize(document.tensorsWith(*only))), all)
                            : tr("Tensors (%1)").arg(all));
    m_showAll->setVisible(only.has_value());
    m_findings->present(document, only);
}

void OverviewPanel::narrowTo(std::optional<FindingKind> kind) {
    m_model.setOnly(kind);
    m_sections->setCurrentIndex(TensorsSection);
    showFindings();
}

/// Shows the tensor in focus, at the place of that finding if it has one.
void OverviewPanel::openTensorAt(std::optional<FindingKind> kind) {
    emit tensorOpened();
    if (kind == FindingKind::Outlier)
        return m_focus->goTo(Focus::Target::Extreme);
    if (const std::optional<std::size_t> tensor = m_focus->tensor())
        for (const Finding* finding : m_focus->document()->findingsInValues(*tensor))
            if (finding->kind == kind && finding->index)
                m_focus->reveal(*finding->index);
}

/// A finding in the values of one tensor leads straight to it. Any other narrows the table.
void OverviewPanel::follow(FindingKind kind) {
    if (m_model.only() == kind)
        return narrowTo(std::nullopt);
    const std::vector<std::uint32_t>& tensors = m_focus->document()->tensorsWith(kind);
    const bool direct = tensors.size() == 1 && kind != FindingKind::Unread && kind < FindingKind::UnusedBytes;
    narrowTo(direct ? std::nullopt : std::optional(kind));
    m_focus->select(m_focus->document(), tensors.front());
    if (direct)
        openTensorAt(kind);
}

void OverviewPanel::followFocus() {
    const std::optional<std::size_t> tensor = m_focus->tensor();
    const int row = tensor ? m_model.rowOf(*tensor) : -1;
    if (row < 0)
        m_table->clearSelection();
    else if (!m_table->selectionModel()->isRowSelected(row))
        m_table->setCurrentIndex(m_model.index(row, 0));
}

} // namespace loupe
