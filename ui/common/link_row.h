#pragma once

#include "ui/common/widgets.h"

namespace loupe {

/// One line that acts as a link: an icon, a title, and fainter detail that gives way when space is short.
class LinkRow : public PaintedButton {
    Q_OBJECT

public:
    LinkRow();

    void setContents(const QIcon& icon, const QString& title, const QString& detail);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return {0, sizeHint().height()}; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString m_title; ///< Not the button's text, in which an ampersand would make a shortcut.
    QString m_detail;
};

} // namespace loupe
