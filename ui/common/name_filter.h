#pragma once

#include <QStringList>

namespace loupe {

/// Passes the names that hold every word of a text, in any case. `*` in a word stands for anything.
class NameFilter {
public:
    explicit NameFilter(const QString& text);

    bool passes(const std::string& name) const;

private:
    QList<QStringList> m_words;
};

} // namespace loupe
