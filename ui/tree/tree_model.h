#pragma once

#include "ui/state/document_list.h"

#include <QAbstractItemModel>

namespace loupe {

/// The open files, each with its tensors grouped by name.
class TreeModel : public QAbstractItemModel {
    Q_OBJECT

public:
    enum Role : std::uint16_t {
        DetailRole = Qt::UserRole, ///< A tensor's shape, or a group's size.
        SeverityRole,              ///< The worst at or under the item, as an int.
        SharedStorageRole,         ///< The storage's number, if other tensors look into it too.
    };

    explicit TreeModel(DocumentList& documents);

    /// See NameFilter.
    void setFilter(const QString& text);
    std::int64_t tensorCount() const;

    Document* documentAt(const QModelIndex& index) const;
    std::optional<std::size_t> tensorAt(const QModelIndex& index) const;

    /// Not valid for a tensor that the filter hides.
    QModelIndex indexOf(const Document* document, std::optional<std::size_t> tensor) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& /*parent*/) const override { return 1; }
    QVariant data(const QModelIndex& index, int role) const override;

signals:
    /// Marks have changed on any number of items, which dataChanged would have to list one by one.
    void marksChanged();

private:
    struct File {
        Document* document;
        std::shared_ptr<const NameTree> tree;
        std::vector<FindingKinds> findings; ///< For each node.
    };

    void add(Document* document, const Document* replaced);
    void remove(const Document* document);
    void setTree(File& file, std::shared_ptr<const NameTree> tree);
    void refilter();
    static void bubbleUp(File& file, std::span<const std::uint32_t> tensors);

    int rowOf(CollectionId file) const;
    const File& fileAt(const QModelIndex& index) const;
    QModelIndex indexOfNode(const File& file, std::uint32_t node) const;
    QString toolTipOf(const File& file, std::uint32_t node) const;

    DocumentList* m_documents;
    std::vector<File> m_files;
    QString m_filter;
    Ticket m_filtering;
};

} // namespace loupe
