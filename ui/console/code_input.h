#pragma once

#include "ui/console/highlighter.h"
#include "ui/state/console_state.h"

#include <QPlainTextEdit>

class QCompleter;
class QStringListModel;

namespace loupe {

/// Where code is typed or pasted. It grows with its text.
class CodeInput : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit CodeInput(ConsoleState& console);

    /// The oldest first.
    void setHistory(const QStringList& history);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

signals:
    void submitted(const QString& code);

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void insertFromMimeData(const QMimeData* pasted) override;

private:
    bool handle(const QKeyEvent& event);
    bool isUnfinished() const;
    void breakLine();
    void submit();
    bool recall(int step);
    void requestCompletions();
    void offer(const script::Completions& completions);
    void finishName(const QString& name);
    QString lineBeforeCursor() const;

    ConsoleState* m_console;
    Highlighter* m_highlighter;
    QStringListModel* m_names;
    QCompleter* m_completer;
    qsizetype m_typedLength = 0;
    QStringList m_history;
    qsizetype m_recalled = 0;
    QString m_draft; ///< What was being typed before the history was called up.
};

} // namespace loupe
