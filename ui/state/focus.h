#pragma once

#include "ui/state/contrast.h"
#include "ui/state/document_list.h"

namespace loupe {

struct Vocabulary;

/// What the user is looking at: a file, perhaps one of its tensors, and perhaps one element. All panels follow it.
class Focus : public QObject {
    Q_OBJECT

public:
    /// A private one stays where it is put, whatever is opened or closed.
    enum class Scope : std::uint8_t { Window, Private };

    explicit Focus(DocumentList& documents, Scope scope = Scope::Window);

    Session& session() const { return m_documents->session(); }

    Document* document() const { return m_document; }
    std::optional<std::size_t> tensor() const { return m_tensor; }
    void select(Document* document, std::optional<std::size_t> tensor = std::nullopt);

    /// Null unless a tensor is in focus. The id is only good if this is not null.
    const TensorInfo* info() const;
    TensorId tensorId() const;

    ComplexPart part() const { return m_part; }
    void setPart(ComplexPart part);

    /// Of the part in focus. Null until they are known.
    const Statistics* statistics() const { return m_statistics ? &*m_statistics : nullptr; }

    /// Null unless it is an embedding whose tokens are known by now.
    const std::shared_ptr<const Vocabulary>& vocabulary() const { return m_vocabulary; }

    /// With its spaces made visible. Empty if there is no vocabulary.
    QString tokenOf(std::int64_t row) const;

    /// Why the tensor's values cannot be shown, if they cannot.
    const QString& problem() const { return m_problem; }

    /// For the `failed` callback of a query about the tensor in focus.
    std::function<void(const Error&)> problemHandler();

    Contrast contrast() const { return m_contrast; }
    void setContrast(Contrast contrast);
    void setManualRange(ValueRange range);

    /// Empty for Auto, and until the numbers that the range needs are known.
    std::optional<ValueRange> contrastRange() const;

    /// What the colour scale on show spans, whichever way it was chosen.
    std::optional<ValueRange> shownRange() const { return m_shownRange; }
    void setShownRange(std::optional<ValueRange> range);

    const std::optional<Index>& cursor() const { return m_cursor; }
    void setCursor(const Index& index);

    /// Moves the cursor and has the Tensor panel show it.
    void reveal(const Index& index);

    enum class Target : std::uint8_t { Nan, Infinity, Minimum, Maximum, Extreme };

    /// Reveals the next such element after the cursor.
    void goTo(Target target);

signals:
    /// Whoever hears of a change first may have other panels laid out and drawn, before they have heard.
    void aboutToChange();
    void documentChanged();
    void tensorChanged();
    void partChanged();
    void statisticsChanged();
    void vocabularyChanged();
    void problemChanged();
    void contrastChanged();
    void shownRangeChanged();
    void cursorChanged();
    void revealed(const loupe::Index& index);

private:
    void findVocabulary();
    void measure();
    void setStatistics(const Statistics& statistics);
    void requestPercentiles();
    void follow(Document* document, const Document* replaced);
    void leave(const Document* document);

    DocumentList* m_documents;
    Document* m_document = nullptr;
    std::optional<std::size_t> m_tensor;
    ComplexPart m_part = ComplexPart::Magnitude;
    std::optional<Statistics> m_statistics;
    std::shared_ptr<const Vocabulary> m_vocabulary;
    QString m_problem;
    Contrast m_contrast = Contrast::Auto;
    ValueRange m_manualRange;
    std::optional<ValueRange> m_percentiles;
    std::optional<ValueRange> m_shownRange;
    std::optional<Index> m_cursor;
    std::optional<Target> m_awaitedTarget; ///< A minimum or maximum that was asked for before it was known.
    Ticket m_readingTokens;
    Ticket m_measuring;
    Ticket m_ranking;
    Ticket m_searching;
};

} // namespace loupe
