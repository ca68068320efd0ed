#pragma once

#include "engine/tensor/layout.h"

#include <QByteArray>
#include <QString>

#include <functional>

/// Files that tests and benchmarks make for themselves.
namespace loupe::testing {

struct NamedValues {
    std::string name;
    Shape shape;
    std::vector<float> values;
};

/// A tensor as safetensors stores it.
struct StoredTensor {
    template <typename T>
    StoredTensor(std::string ownName, const char* ownType, Shape ownShape, const std::vector<T>& elements)
        : name(std::move(ownName)), type(ownType), shape(std::move(ownShape)),
          bytes(reinterpret_cast<const char*>(elements.data()), static_cast<qsizetype>(elements.size() * sizeof(T))) {}

    std::string name;
    const char* type;
    Shape shape;
    QByteArray bytes;
};

/// Normal noise, the same for a seed.
NamedValues noise(std::string name, Shape shape, unsigned seed);

/// 0, 1, 2… in row-major order.
NamedValues counting(std::string name, Shape shape);

QByteArray readFile(const QString& path);
QString writeFile(const QString& path, const QByteArray& contents);

/// Each of these returns the path.
QString writeSafetensors(const QString& path, const std::vector<NamedValues>& tensors);
QString writeStored(const QString& path, const std::vector<StoredTensor>& tensors);
QString writeRawSafetensors(const QString& path, const QByteArray& header, const QByteArray& data);

/// A float32 matrix, made a row at a time so that it may be larger than memory.
QString writeNpy(const QString& path, std::int64_t rows, std::int64_t columns,
                 const std::function<void(std::int64_t row, std::span<float> values)>& fill);

/// The start of a .npy file whose header is that Python literal.
QByteArray npyHeader(const QByteArray& literal);

/// One of tests/fixtures.
QString fixture(const QString& name);

} // namespace loupe::testing
