#pragma once

#include "engine/collection/collection.h"
#include "engine/origin/origin.h"

namespace loupe {

class JsonDocument;
class ZipArchive;

/// A file that is being recognised and indexed, or a part of one in which several were saved in a row.
class Input {
public:
    Input(OriginPtr origin, Range part, const Job& job, OpenMode mode);
    ~Input();
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;

    const OriginPtr& origin() const { return m_origin; }
    const SourcePtr& source() const { return m_source; }
    const Job& job() const { return *m_job; }
    OpenMode mode() const { return m_mode; }

    /// The name of a tensor that has none of its own.
    std::string stem() const { return m_origin->stem(); }

    /// The first bytes, enough to tell any format by.
    std::string_view head() const { return m_head; }

    /// Null unless the file is a ZIP archive. Its directory is read once, however many formats ask.
    const ZipArchive* zip() const;

    /// Null unless the file starts as a JSON object does. It too is read once.
    const JsonDocument* json() const;

private:
    OriginPtr m_origin;
    SourcePtr m_source;
    const Job* m_job;
    OpenMode m_mode;
    std::string m_head;
    mutable std::unique_ptr<ZipArchive> m_zip;
    mutable std::unique_ptr<JsonDocument> m_json;
};

/// A file format. It keeps no state, is recognised by content, and indexes a file without reading its values.
/// formats.inc lists them all.
struct Format {
    std::string_view id;
    std::vector<std::string_view> extensions; ///< Only for file dialogs and for finding the model in a folder.
    bool (*recognises)(const Input&);
    Collection (*readIndex)(const Input&);
};

/// A distributed checkpoint may keep its pieces in this one.
Format safetensorsFormat();

} // namespace loupe
