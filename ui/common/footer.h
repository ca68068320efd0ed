#pragma once

#include <QBoxLayout>
#include <QFrame>

namespace loupe {

/// The two lines of text under a panel's picture.
inline QFrame* makeFooter(QWidget* upper, QWidget* lower) {
    auto* footer = new QFrame;
    footer->setObjectName("footer");
    auto* lines = new QVBoxLayout(footer);
    lines->setContentsMargins(14, 5, 10, 5);
    lines->setSpacing(2);
    lines->addWidget(upper);
    lines->addWidget(lower);
    return footer;
}

} // namespace loupe
