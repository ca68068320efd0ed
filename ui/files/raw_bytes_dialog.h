#pragma once

#include "engine/session/session.h"
#include "engine/tensor/layout.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QLineEdit;

namespace loupe {

/// Asks how a file without a header is laid out, and says at once whether that fits it.
class RawBytesDialog : public QDialog {
    Q_OBJECT

public:
    RawBytesDialog(Session& session, QString path, QWidget* parent);

    /// The Python that reads it so.
    std::string expression() const;

private:
    void check();

    Session* m_session;
    QString m_path;
    QComboBox* m_type;
    QLineEdit* m_shape;
    QLineEdit* m_offset;
    QComboBox* m_byteOrder;
    QLabel* m_verdict;
    QPushButton* m_open = nullptr;
    Shape m_resolved;
    Ticket m_checking;
};

} // namespace loupe
