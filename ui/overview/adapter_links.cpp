#include "ui/overview/adapter_links.h"

#include "engine/platform/text.h"
#include "ui/common/widgets.h"

#include <QAction>
#include <QBoxLayout>

namespace loupe {

AdapterLinks::AdapterLinks(DocumentList& documents, Focus& focus, ConsoleState& console)
    : m_documents(&documents), m_focus(&focus), m_console(&console) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(16);
    row->setAlignment(Qt::AlignLeft);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    hide();
    connect(&focus, &Focus::documentChanged, this, &AdapterLinks::showLinks);
    connect(&documents, &DocumentList::aboutToClose, this, &AdapterLinks::showLinks, Qt::QueuedConnection);
}

void AdapterLinks::showLinks() {
    removeWidgets(*layout());
    const Document* adapter = m_focus->document();
    setVisible(adapter && adapter->listing().isLoraAdapter);
    if (isHidden())
        return;
    layout()->addWidget(plainLabel(tr("A LoRA adapter:")));
    addLink("loraUpdates", tr("Show its updates B·A"), {});
    const int before = layout()->count();
    for (const auto& base : m_documents->all())
        if (base->key().isStored() && !base->listing().isLoraAdapter)
            addLink("loraMerge", tr("Merge it into %1").arg(base->title().replace('&', "&&")), base->key().location);
    if (layout()->count() == before)
        layout()->addWidget(faintLabel(tr("Open its base too, to see the merged weights.")));
}

void AdapterLinks::addLink(const char* name, const QString& text, const std::string& base) {
    auto* action = new QAction(text, this);
    action->setObjectName(name);
    QToolButton* link = linkButton(action);
    action->setParent(link);
    layout()->addWidget(link);
    const CollectionKey key{base.empty() ? CollectionKind::LoraUpdates : CollectionKind::LoraMerge,
                            m_focus->document()->key().location};
    const std::string statement =
        "loupe.open_lora(" + jsonString(key.location) + (base.empty() ? "" : ", " + jsonString(base)) + ')';
    connect(action, &QAction::triggered, this, [this, key, statement] {
        m_console->perform(command::Run{statement, script::Language::Python, true}, this,
                           [this, key](const ConsoleState::Outcome& outcome) {
                               if (!outcome.cause.isEmpty())
                                   emit failed(outcome.cause);
                               else if (Document* made = m_documents->find(key))
                                   m_focus->select(made);
                           });
    });
}

} // namespace loupe
