#include "ui/common/name_filter.h"

namespace loupe {

NameFilter::NameFilter(const QString& text) {
    for (const QString& word : text.split(' ', Qt::SkipEmptyParts))
        m_words << word.split('*');
}

bool NameFilter::passes(const std::string& name) const {
    const QString text = m_words.isEmpty() ? QString() : QString::fromStdString(name);
    return std::ranges::all_of(m_words, [&](const QStringList& parts) {
        qsizetype from = 0;
        return std::ranges::all_of(parts, [&](const QString& part) {
            const qsizetype found = text.indexOf(part, from, Qt::CaseInsensitive);
            from = found + part.size();
            return found >= 0;
        });
    });
}

} // namespace loupe
