#include "engine/formats/format.h"

#include "engine/formats/archive/zip_archive.h"
#include "engine/formats/json.h"

namespace loupe {

Input::Input(OriginPtr origin, Range part, const Job& job, OpenMode mode)
    : m_origin(std::move(origin)),
      m_source(part.size() == m_origin->size() ? m_origin : subSource(m_origin, part.begin, part.size())), m_job(&job),
      m_mode(mode), m_head(m_source->readText({0, std::min<std::int64_t>(m_source->size(), 1024)}, job)) {}

Input::~Input() = default;

const ZipArchive* Input::zip() const {
    if (!m_zip && (head().starts_with("PK\3\4") || head().starts_with("PK\5\6")))
        m_zip = std::make_unique<ZipArchive>(m_source, job());
    return m_zip.get();
}

const JsonDocument* Input::json() const {
    if (!m_json && withoutLeadingBlanks(head()).starts_with('{'))
        m_json = std::make_unique<JsonDocument>(*m_source, Range{0, m_source->size()}, "it", job());
    return m_json.get();
}

} // namespace loupe
