#pragma once

#include <QWidget>

class QGridLayout;
class QLabel;
class QToolButton;

namespace loupe {

/// Names on the left and values on the right, under a heading. It hides itself while it has none.
class FactList : public QWidget {
    Q_OBJECT

public:
    struct Fact {
        QString name;
        QString value;
        QAction* goTo = nullptr; ///< Offered beside the value, while it is enabled.
        bool alarming = false;
    };

    /// `rows` are made at once, which is cheaper than when the window is up. More are made if they are needed.
    FactList(const QString& heading, int rows);

    void present(const std::vector<Fact>& facts);

    /// The value on show under that name, or nothing.
    QString valueOf(const QString& name) const;

private:
    struct Row {
        QLabel* name;
        QLabel* value;
        QToolButton* button;
        QAction* goTo = nullptr;
    };

    void addRow();

    QGridLayout* m_grid;
    std::vector<Row> m_rows; ///< Kept and filled in again, so that going through tensors makes no widgets.
};

/// The heading of a part of the Inspector.
QLabel* sectionHeading(const QString& text);

} // namespace loupe
