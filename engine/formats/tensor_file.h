#pragma once

#include "engine/formats/property.h"
#include "engine/formats/saved_value.h"
#include "engine/platform/error.h"

#include <filesystem>

namespace loupe {

class File;

namespace graph {
struct Graph;
}

namespace onnx {
struct Model;
}

/// One named tensor of a file. Making it reads none of its values.
struct TensorEntry {
    std::string name;
    std::string dtype;          ///< The stored type as users know it, such as "qint8". Empty if unknown.
    std::optional<Shape> shape; ///< Known for most tensors that cannot be decoded, too.

    std::optional<Tensor> values; ///< Decoded: float32, if the stored type is quantized.
    std::string unsupported;      ///< Why there are no values.

    /// The elements as they lie in the file. Empty if strides cannot describe that, as for a sparse tensor.
    std::optional<Tensor> stored;
    std::int64_t bytes = 0;       ///< What its elements take in the file.
    std::int64_t blockLength = 0; ///< Of a block-quantized type: how many elements of a row are encoded together.
    std::vector<std::string> columnNames; ///< Of a table: none, or one for each column.

    // Set by the registry.
    std::int64_t storage = -1; ///< The same for views of one storage, and -1 if there is none.
    std::shared_ptr<const File> file;

    /// The view that `storage` numbers: the stored one, or else the values. Null if there is neither.
    const Tensor* inStorage() const { return stored ? &*stored : values ? &*values : nullptr; }

    /// Whether its values are its stored elements, unlike those of a quantized or sparse tensor.
    bool isPlain() const { return values && stored && values->storage() == stored->storage(); }

    /// For a tensor whose values are its stored elements. The label defaults to the name of its type.
    static TensorEntry plain(const Tensor& tensor, std::string_view label = {});

    /// Calls `describe(entry)`. If that finds a fault in this tensor, the entry records why and the file still opens.
    template <typename Describe>
    static TensorEntry guarded(std::string name, const Describe& describe) {
        TensorEntry entry;
        try {
            describe(entry);
        } catch (const Error& error) {
            if (concernsWholeFile(error))
                throw;
            entry.values = entry.stored = std::nullopt;
            entry.unsupported = error.what();
        }
        entry.name = std::move(name);
        return entry;
    }

    static bool concernsWholeFile(const Error& error) {
        return error.kind() == Error::Kind::FileChanged || error.kind() == Error::Kind::System;
    }
};

/// In place of its index, a PyTorch file can be read as the object that was saved, and any file as one tensor of bytes.
enum class Reading : std::uint8_t { Entries, Structure, RawBytes };

/// The index of a file, or of all the shards of a model.
struct TensorFile {
    std::filesystem::path path;
    std::string format;
    std::vector<TensorEntry> tensors; ///< In the file's own order.
    std::vector<Property> metadata;
    std::vector<Property> otherValues;
    std::int64_t omittedProperties = 0;
    std::int64_t strayBytes = 0; ///< Data that belongs to no storage.
    std::vector<std::shared_ptr<const File>> files;
    std::int64_t shards = 0;             ///< 0 for a single file.
    std::int64_t chunkBytes = 0;         ///< In files of their own, which are opened only to be read.
    std::optional<SavedValue> structure; ///< Only if it was asked for.
    std::shared_ptr<const onnx::Model> model;
    // For the values of a run: its graph, and the file of its model.
    std::shared_ptr<const graph::Graph> graph;
    std::shared_ptr<const TensorFile> weights;

    /// Enforces the limits on the number of tensors and the size of their names.
    void add(TensorEntry entry);

    /// Takes over the tensors of one shard. Shards repeat their metadata, so only the first one's is kept.
    void addShard(TensorFile shard);

    /// These keep the first several thousand, shortened, and count the rest.
    void addMetadata(std::string_view name, std::string_view value);
    void addOtherValue(std::string_view name, std::string_view value);
    bool hasRoomForProperties() const;

    /// As `metadata`, with nothing shortened.
    std::vector<Property> wholeMetadata() const;

    /// Whether a script takes its tensors for NumPy's, and not for PyTorch's.
    bool holdsArrays() const;

    /// Whether it only looks like a file, as the values of a run do.
    bool isInMemory() const { return files.empty(); }

    std::int64_t sizeOnDisk() const;

    /// Throws FileChanged if any of its files has changed since it was indexed.
    void requireUnchanged() const;

private:
    void addProperty(std::vector<Property>& list, std::string_view name, std::string_view value);

    std::int64_t m_nameBytes = 0;
    std::vector<std::pair<std::size_t, Property>> m_shortenedMetadata;
};

} // namespace loupe
