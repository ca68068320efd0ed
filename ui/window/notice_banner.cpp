#include "ui/window/notice_banner.h"

#include "engine/health/finding.h"
#include "ui/common/icons.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>

namespace loupe {

NoticeBanner::NoticeBanner() : m_message(plainLabel()), m_others(faintLabel()), m_offers(new QHBoxLayout) {
    setObjectName("banner");
    m_message->setObjectName("notice");
    m_message->setWordWrap(true);
    m_message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_message->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* mark = new QLabel;
    const auto colourMark = [=, this] {
        mark->setPixmap(iconOf(Severity::Warning).pixmap(QSize(16, 16), devicePixelRatio()));
    };
    colourMark();
    connect(&theme(), &Theme::changed, this, colourMark);
    mark->setMargin(4);
    auto* dismiss = new QAction(icon("close"), tr("Dismiss"), this);
    dismiss->setObjectName("dismiss");

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(6, 6, 8, 6);
    layout->addWidget(mark);
    layout->addWidget(m_message, 1);
    layout->addWidget(m_others);
    layout->addLayout(m_offers);
    layout->addWidget(flatButton(dismiss));

    connect(dismiss, &QAction::triggered, this, [this] {
        m_notices.removeLast();
        showLatest();
    });
    hide();
}

void NoticeBanner::post(const Notice& notice) {
    m_notices.removeIf([&](const Notice& each) { return each.path == notice.path && each.message == notice.message; });
    m_notices << notice;
    showLatest();
    emit posted();
}

void NoticeBanner::withdraw(const QString& path) {
    m_notices.removeIf([&](const Notice& notice) { return notice.path == path; });
    showLatest();
}

void NoticeBanner::showLatest() {
    setVisible(!m_notices.isEmpty());
    if (m_notices.isEmpty())
        return;
    m_message->setText(m_notices.last().message);
    removeWidgets(*m_offers);
    for (const Offer& offer : m_notices.last().offers) {
        auto* button = new QPushButton(offer.text);
        button->setObjectName(offer.name);
        button->setToolTip(wording::toolTip(m_notices.last().message));
        connect(button, &QPushButton::clicked, this, offer.accept);
        m_offers->addWidget(button);
    }
    m_others->setText(tr("%1 more").arg(m_notices.size() - 1));
    m_others->setVisible(m_notices.size() > 1);
}

} // namespace loupe
