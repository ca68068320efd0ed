#pragma once

#include "engine/collection/collection.h"
#include "engine/formats/table/dialect.h"

namespace loupe::table {

/// Accounts for the rows of a table that are not in its tensor.
class Omissions {
public:
    Omissions(const Dialect& dialect, Row header, const Job& job)
        : m_dialect(dialect), m_header(std::move(header)), m_job(job) {}

    /// Takes every row in turn. Throws if it shows the text to be of a format that only looks like a table.
    void see(const Row& row);

    /// Titles, units and comments become other values, and rows that may be data get a caveat.
    Collection account(bool headerWasUsed) &&;

private:
    struct LineList {
        std::vector<std::int64_t> first; ///< Only a few.
        std::int64_t count = 0;

        void add(std::int64_t line);
        std::string text() const;
    };

    void requirePlainTable(const Row& row);
    void leaveOut(const Row& row);

    const Dialect& m_dialect;
    Row m_header;
    const Job& m_job;
    Collection m_file;
    LineList m_withNumbers;
    LineList m_empty;
    LineList m_emptyBeforeLastRow;
    std::int64_t m_octaveVariables = 0;
    bool m_followsName = false;
};

} // namespace loupe::table
