#include "ui/tree/tree_model.h"

#include "ui/common/finding_text.h"
#include "ui/common/name_filter.h"
#include "ui/common/wording.h"

#include <QDir>

namespace loupe {
namespace {

using Trees = std::vector<std::shared_ptr<const NameTree>>;

// An index holds the file's id in its upper half and the node in its lower.
static_assert(sizeof(quintptr) == 8);

std::uint32_t nodeAt(const QModelIndex& index) {
    return static_cast<std::uint32_t>(index.internalId());
}

std::shared_ptr<const NameTree> filtered(const std::shared_ptr<const Listing>& listing, const QString& filter,
                                         const Job& job) {
    if (filter.isEmpty())
        return {listing, &listing->tree};
    const NameFilter names(filter);
    std::vector<std::uint32_t> kept;
    std::ranges::copy_if(listing->naturalOrder, std::back_inserter(kept), [&](std::uint32_t tensor) {
        job.throwIfCancelled();
        return names.passes(listing->tensors[tensor].name);
    });
    return std::make_shared<NameTree>(listing->tensors, kept);
}

} // namespace

TreeModel::TreeModel(DocumentList& documents) : m_documents(&documents) {
    connect(&documents, &DocumentList::opened, this, &TreeModel::add);
    connect(&documents, &DocumentList::aboutToClose, this, &TreeModel::remove);
}

void TreeModel::add(Document* document, const Document* replaced) {
    // Under a checkpoint, the variables would be out of sight.
    const int row = replaced ? rowOf(replaced->id()) : document->holdsVariables() ? 0 : rowCount();
    beginInsertRows({}, row, row);
    setTree(*m_files.insert(m_files.begin() + row, {document}), filtered(document->sharedListing(), {}, Job()));
    endInsertRows();
    connect(document, &Document::measured, this, [this, document](const std::vector<std::uint32_t>& tensors) {
        bubbleUp(m_files[rowOf(document->id())], tensors);
        emit marksChanged();
    });
    if (!m_filter.isEmpty() || m_filtering.pending())
        refilter();
}

void TreeModel::remove(const Document* document) {
    const int row = rowOf(document->id());
    beginRemoveRows({}, row, row);
    m_documents->session().discard(std::move(m_files[row].tree));
    m_files.erase(m_files.begin() + row);
    endRemoveRows();
    if (m_filtering.pending())
        refilter();
}

void TreeModel::setTree(File& file, std::shared_ptr<const NameTree> tree) {
    m_documents->session().discard(std::exchange(file.tree, std::move(tree)));
    file.findings.assign(file.tree->size(), {});
    for (const FindingKind kind : allFindingKinds)
        bubbleUp(file, file.document->tensorsWith(kind));
}

void TreeModel::bubbleUp(File& file, std::span<const std::uint32_t> tensors) {
    for (const std::uint32_t tensor : tensors) {
        const FindingKinds findings = file.document->findings(tensor);
        for (std::uint32_t node = file.tree->leafOf(tensor);
             node != NameTree::none && !file.findings[node].hasAll(findings); node = (*file.tree)[node].parent)
            file.findings[node].add(findings);
    }
}

void TreeModel::setFilter(const QString& text) {
    m_filter = text.simplified();
    refilter();
}

void TreeModel::refilter() {
    std::vector<std::shared_ptr<const Listing>> listings;
    listings.reserve(m_files.size());
    for (const File& file : m_files)
        listings.push_back(file.document->sharedListing());
    const auto work = [listings, filter = m_filter](const Job& job) {
        Trees trees;
        for (const auto& listing : listings)
            trees.push_back(filtered(listing, filter, job));
        return trees;
    };
    const auto done = [this](Trees trees) {
        beginResetModel();
        for (std::size_t row = 0; row < m_files.size(); ++row)
            setTree(m_files[row], std::move(trees[row]));
        endResetModel();
    };
    m_filtering = m_documents->session().compute<Trees>(Priority::Visible, work, {done, [](const Error&) {}});
}

std::int64_t TreeModel::tensorCount() const {
    std::int64_t count = 0;
    for (const File& file : m_files)
        count += (*file.tree)[NameTree::root].tensors;
    return count;
}

int TreeModel::rowOf(CollectionId file) const {
    return static_cast<int>(std::ranges::find(m_files, file, [](const File& each) { return each.document->id(); }) -
                            m_files.begin());
}

const TreeModel::File& TreeModel::fileAt(const QModelIndex& index) const {
    return m_files.at(rowOf(static_cast<CollectionId>(index.internalId() >> 32)));
}

Document* TreeModel::documentAt(const QModelIndex& index) const {
    return index.isValid() ? fileAt(index).document : nullptr;
}

std::optional<std::size_t> TreeModel::tensorAt(const QModelIndex& index) const {
    const std::uint32_t tensor = index.isValid() ? (*fileAt(index).tree)[nodeAt(index)].tensor : NameTree::none;
    return tensor == NameTree::none ? std::nullopt : std::optional<std::size_t>(tensor);
}

QModelIndex TreeModel::indexOfNode(const File& file, std::uint32_t node) const {
    if (node == NameTree::none)
        return {};
    const CollectionId id = file.document->id();
    const int row = node == NameTree::root ? rowOf(id) : static_cast<int>((*file.tree)[node].row);
    return createIndex(row, 0, quintptr{id} << 32 | node);
}

QModelIndex TreeModel::indexOf(const Document* document, std::optional<std::size_t> tensor) const {
    if (!document || rowOf(document->id()) == rowCount())
        return {};
    const File& file = m_files[rowOf(document->id())];
    return indexOfNode(file, tensor ? file.tree->leafOf(*tensor) : NameTree::root);
}

QModelIndex TreeModel::index(int row, int column, const QModelIndex& parent) const {
    if (!hasIndex(row, column, parent))
        return {};
    if (!parent.isValid())
        return indexOfNode(m_files[row], NameTree::root);
    const File& file = fileAt(parent);
    return indexOfNode(file, (*file.tree)[nodeAt(parent)].children[row]);
}

QModelIndex TreeModel::parent(const QModelIndex& child) const {
    if (!child.isValid())
        return {};
    const File& file = fileAt(child);
    return indexOfNode(file, (*file.tree)[nodeAt(child)].parent);
}

int TreeModel::rowCount(const QModelIndex& parent) const {
    return static_cast<int>(parent.isValid() ? (*fileAt(parent).tree)[nodeAt(parent)].children.size() : m_files.size());
}

QString TreeModel::toolTipOf(const File& file, std::uint32_t node) const {
    const NameTree::Node& item = (*file.tree)[node];
    QStringList lines;
    if (item.tensor != NameTree::none) {
        const TensorInfo& info = file.document->listing().tensors[item.tensor];
        lines << wording::plain(info.name)
              << QStringList{wording::plain(info.dtype), wording::shape(info.shape), wording::bytes(item.bytes)}.join(
                     ", ");
    } else {
        lines << (node == NameTree::root ? QDir::toNativeSeparators(file.document->address())
                                         : wording::plain(item.label))
              << tr("%1, %2 values, %3")
                     .arg(wording::plural(item.tensors, tr("1 tensor"), tr("%1 tensors")),
                          wording::roughCount(item.elements), wording::bytes(item.bytes));
    }
    lines.removeAll(QString());
    return wording::toolTip((lines + FindingText::remarks(file.findings[node])).join('\n'));
}

QVariant TreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const File& file = fileAt(index);
    const std::uint32_t node = nodeAt(index);
    const NameTree::Node& item = (*file.tree)[node];
    const TensorInfo* info = item.tensor != NameTree::none ? &file.document->listing().tensors[item.tensor] : nullptr;
    switch (role) {
    case Qt::DisplayRole:
        if (node == NameTree::root)
            return file.document->title();
        return item.label.empty() ? tr("(no name)") : wording::plain(item.label);
    case Qt::ToolTipRole: return toolTipOf(file, node);
    case DetailRole:
        if (info)
            return wording::shape(info->shape).replace(" × ", "×");
        if (file.document->key().kind == CollectionKind::Training)
            return tr("training run");
        return QString(wording::count(item.tensors) + " · " + wording::bytes(item.bytes));
    case SeverityRole: return static_cast<int>(file.findings[node].worst());
    case SharedStorageRole: return info && info->viewsOfStorage > 1 ? QVariant(qlonglong{info->storage}) : QVariant();
    default: return {};
    }
}

} // namespace loupe
