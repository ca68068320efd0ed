#pragma once

#include "engine/tensor/element.h"
#include "engine/tensor/layout.h"
#include "engine/tensor/storage.h"

namespace loupe {

/// An element type and a layout over a storage. Copying a Tensor makes another view.
///
/// It has no element getter, which would hide a read of a file: values are read in bulk, through a TensorReader.
class Tensor {
public:
    /// Throws unless every element lies inside the storage.
    Tensor(DType type, Layout layout, std::shared_ptr<Storage> storage);

    static Tensor inMemory(DType type, Shape shape, Filling filling);
    static Tensor zeros(DType type, Shape shape) { return inMemory(type, std::move(shape), Filling::Zeros); }

    /// A row-major tensor over a storage of its own.
    static Tensor over(SourcePtr source, DType type, Shape shape);

    const DType& type() const { return m_type; }
    const Layout& layout() const { return m_layout; }
    const Shape& shape() const { return m_layout.shape; }
    int rank() const { return m_layout.rank(); }
    Scalar scalar() const { return m_type.scalar(); }
    std::int64_t bytes() const { return count() * m_type.size(); }
    bool isRowMajor() const { return m_layout.isRowMajor(m_type.size()); }
    std::int64_t count() const { return m_count; }
    Range extent() const { return m_layout.extent(m_type.size()); }
    const std::shared_ptr<Storage>& storage() const { return m_storage; }

    /// These two flags are applied whenever values are read.
    bool isConjugated() const { return m_conjugated; }
    bool isNegated() const { return m_negated; }

    /// Whether the stored bytes are the values: in native byte order, and with neither flag.
    bool isPlain() const { return !m_type.byteSwapped() && !m_conjugated && !m_negated; }

    /// Which input of a call it is a view of, while gradients are recorded. 0 for a tensor in new memory.
    std::uint64_t origin() const { return m_origin; }
    Tensor withOrigin(std::uint64_t origin) const;

    /// The same view of another storage with the same bytes.
    Tensor movedTo(std::shared_ptr<Storage> storage) const;

    // Views of the same storage.
    Tensor viewAs(Layout layout) const;
    Tensor conjugated() const;
    Tensor negated() const;

    /// An independent tensor whose bytes are copied only when either side writes.
    /// A small part of a storage in memory is copied at once, so that it never costs a copy of the whole.
    Tensor lazyClone() const;

    /// An independent row-major tensor in memory, in native byte order and with no flags.
    Tensor copyNow(const Job& job) const;

private:
    DType m_type;
    Layout m_layout;
    std::shared_ptr<Storage> m_storage;
    std::int64_t m_count;
    std::uint64_t m_origin = 0;
    bool m_conjugated = false;
    bool m_negated = false;
};

struct NamedTensor {
    std::string name;
    Tensor tensor;
};

/// Copies values out of a tensor, so that no read hands out a way to write. Thread-safe.
class TensorReader {
public:
    TensorReader(const Tensor& tensor, const Job& job);

    const Tensor& tensor() const { return m_tensor; }
    const Job& job() const { return m_storage.job(); }

    /// Whether parts should be read in ascending order, by one thread.
    bool sequential() const { return m_storage.uneditedSource() && m_storage.uneditedSource()->sequential(); }

    /// Copies `part`, a view of the tensor, in row-major order and native byte order, with the flags applied.
    void read(const Layout& part, Bytes out) const;
    Bytes read(const Layout& part, Scratch& scratch) const;
    std::vector<Element> elements(const Layout& part) const;

    /// Throws if `part` has too many elements to visit, and far more than are stored.
    void requireVisitable(const Layout& part) const;

private:
    Tensor m_tensor;
    StorageReader m_storage;
};

} // namespace loupe
