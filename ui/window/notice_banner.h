#pragma once

#include <QFrame>

#include <functional>

class QHBoxLayout;
class QLabel;

namespace loupe {

/// Says in place what went wrong, one thing at a time, and offers the remedies if there are any.
class NoticeBanner : public QFrame {
    Q_OBJECT

public:
    struct Offer {
        const char* name;
        QString text;
        std::function<void()> accept;
    };

    struct Notice {
        QString path; ///< The file that it is about, if any.
        QString message;
        std::vector<Offer> offers = {};
    };

    NoticeBanner();

    void post(const Notice& notice);

    /// Drops the notices about a file, which has been opened anew or closed.
    void withdraw(const QString& path);

signals:
    void posted();

private:
    void showLatest();

    QList<Notice> m_notices;
    QLabel* m_message;
    QLabel* m_others;
    QHBoxLayout* m_offers;
};

} // namespace loupe
