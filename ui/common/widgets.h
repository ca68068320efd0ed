#pragma once

#include <QLabel>
#include <QToolButton>

/// Small widgets that many panels use. No label made here ever reads its text as markup.
namespace loupe {

QLabel* plainLabel(const QString& text = {});
QLabel* faintLabel(const QString& text = {});

/// Sets one of the properties that resources/style.qss selects by.
void setStyled(QWidget* widget, const char* property, bool on = true);
void scaleText(QWidget* widget, double scale);
void makeHeading(QWidget* widget, double scale);

/// Gives a control its tool tip and the name that a screen reader says.
void describe(QWidget* widget, const QString& name, const QString& toolTip);

QToolButton* flatButton(QAction* action, Qt::ToolButtonStyle style = Qt::ToolButtonIconOnly);

QToolButton* linkButton(QAction* action);

/// Empties a layout of widgets. They are deleted later, since one of them may be handling a click.
void removeWidgets(QLayout& layout);

/// A base for buttons that paint themselves. Return clicks it, as Space does.
class PaintedButton : public QAbstractButton {
protected:
    void keyPressEvent(QKeyEvent* event) override;
};

/// One line that shortens its text to fit, and never widens its panel.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(Qt::TextElideMode mode = Qt::ElideMiddle);

    QSize minimumSizeHint() const override { return {0, fontMetrics().height()}; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Qt::TextElideMode m_mode;
};

} // namespace loupe
