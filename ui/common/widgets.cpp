#include "ui/common/widgets.h"

#include <QKeyEvent>
#include <QLayout>
#include <QPainter>
#include <QStyle>

namespace loupe {

QLabel* plainLabel(const QString& text) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

QLabel* faintLabel(const QString& text) {
    QLabel* label = plainLabel(text);
    setStyled(label, "faint");
    return label;
}

void setStyled(QWidget* widget, const char* property, bool on) {
    if (widget->property(property).toBool() == on)
        return;
    widget->setProperty(property, on);
    widget->setAttribute(Qt::WA_StyledBackground);
    if (widget->testAttribute(Qt::WA_WState_Polished)) {
        widget->style()->unpolish(widget);
        widget->style()->polish(widget);
    }
}

void scaleText(QWidget* widget, double scale) {
    QFont font = widget->font();
    font.setPointSizeF(font.pointSizeF() * scale);
    widget->setFont(font);
    widget->setProperty("textScale", QString::number(scale)); // For Theme::setScale.
}

void makeHeading(QWidget* widget, double scale) {
    scaleText(widget, scale);
    QFont font = widget->font();
    font.setWeight(QFont::DemiBold);
    widget->setFont(font);
}

void describe(QWidget* widget, const QString& name, const QString& toolTip) {
    widget->setAccessibleName(name);
    widget->setToolTip(toolTip);
}

QToolButton* flatButton(QAction* action, Qt::ToolButtonStyle style) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setObjectName(action->objectName());
    button->setToolButtonStyle(style);
    button->setFocusPolicy(Qt::TabFocus);
    setStyled(button, "flat");
    return button;
}

QToolButton* linkButton(QAction* action) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setObjectName(action->objectName());
    setStyled(button, "link");
    return button;
}

void removeWidgets(QLayout& layout) {
    while (const QLayoutItem* item = layout.takeAt(0)) {
        if (QWidget* widget = item->widget()) {
            widget->hide();
            widget->deleteLater();
        }
        delete item;
    }
}

void PaintedButton::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        click();
    else
        QAbstractButton::keyPressEvent(event);
}

ElidedLabel::ElidedLabel(Qt::TextElideMode mode) : m_mode(mode) {
    setTextFormat(Qt::PlainText);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setPen(palette().color(foregroundRole()));
    painter.drawText(contentsRect(), static_cast<int>(alignment()),
                     fontMetrics().elidedText(text(), m_mode, contentsRect().width()));
}

} // namespace loupe
