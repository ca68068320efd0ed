#pragma once

#include <QFrame>

class QLabel;
class QPushButton;

namespace loupe {

/// Says in place what went wrong, one thing at a time, and offers the remedy if there is one.
class NoticeBanner : public QFrame {
    Q_OBJECT

public:
    struct Notice {
        QString path; ///< The file that it is about, if any.
        QString message;
        bool offersReload = false;

        bool operator==(const Notice&) const = default;
    };

    NoticeBanner();

    void post(const Notice& notice);

    /// Drops the notices about a file, which has been opened anew or closed.
    void withdraw(const QString& path);

signals:
    void reloadRequested(const QString& path);

private:
    void showLatest();

    QList<Notice> m_notices;
    QLabel* m_message;
    QLabel* m_others;
    QPushButton* m_reload;
};

} // namespace loupe
