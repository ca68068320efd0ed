#pragma once

#include "engine/convert/conversion.h"

#include <QDialog>

class QComboBox;
class QLineEdit;

namespace loupe {

/// Asks which tensors of a file to save, which part of each, and as what type.
class SaveAsDialog : public QDialog {
    Q_OBJECT

public:
    /// `tensor` is the name to start with, or empty for all.
    SaveAsDialog(const QString& fileTitle, const QString& tensor, QWidget* parent);

    Conversion conversion() const;

private:
    QLineEdit* m_tensors;
    QLineEdit* m_slice;
    QComboBox* m_type;
};

} // namespace loupe
