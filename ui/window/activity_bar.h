#pragma once

#include "ui/state/document_list.h"

#include <QWidget>

class QLabel;
class QProgressBar;

namespace loupe {

/// Shows the opening or the scan that is under way, with a way to cancel it.
class ActivityBar : public QWidget {
    Q_OBJECT

public:
    explicit ActivityBar(DocumentList& documents);

private:
    void look();

    DocumentList* m_documents;
    QLabel* m_text;
    QProgressBar* m_progress;
    QTimer m_ticker;
};

} // namespace loupe
