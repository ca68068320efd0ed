#include "ui/window/activity_bar.h"

#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <QAction>
#include <QBoxLayout>
#include <QProgressBar>

namespace loupe {

using namespace std::chrono_literals;

ActivityBar::ActivityBar(DocumentList& documents)
    : m_documents(&documents), m_text(faintLabel()), m_progress(new QProgressBar) {
    m_progress->setTextVisible(false);
    m_progress->setFixedWidth(120);
    m_progress->setAccessibleName(tr("Progress"));
    auto* cancel = new QAction(tr("Cancel"), this);
    cancel->setToolTip(tr("Stop opening, saving and scanning (Esc)"));
    cancel->setShortcut(QKeySequence::Cancel);
    cancel->setObjectName("cancel");

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(m_text);
    layout->addWidget(m_progress);
    layout->addWidget(linkButton(cancel));

    // Work that ends before the first tick is never mentioned.
    m_ticker.setInterval(150ms);
    connect(&m_ticker, &QTimer::timeout, this, &ActivityBar::look);
    connect(&documents, &DocumentList::workStarted, &m_ticker, qOverload<>(&QTimer::start));
    connect(cancel, &QAction::triggered, this, [this] {
        m_documents->cancelWork();
        look();
    });
    hide();
}

void ActivityBar::look() {
    const auto& documents = m_documents->all();
    const auto scanning = std::ranges::find(documents, Document::ScanState::Running, &Document::scanState);
    if (const QString path = m_documents->opening(); !path.isEmpty()) {
        m_text->setText(tr("Opening %1").arg(wording::fileTitle(path).left(60)));
        m_progress->setRange(0, 0);
    } else if (const auto saving = m_documents->savingProgress(); saving || scanning != documents.end()) {
        const int percent = static_cast<int>(100 * (saving ? *saving : (*scanning)->scanProgress()));
        m_text->setText((saving ? tr("Saving %1 %") : tr("Scanning %1 %")).arg(percent));
        m_progress->setRange(0, 100);
        m_progress->setValue(percent);
    } else {
        m_ticker.stop();
    }
    setVisible(m_ticker.isActive());
}

} // namespace loupe
